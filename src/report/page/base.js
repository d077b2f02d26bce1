/* exported element, embeddedData */
"use strict";

/**
 * Makes an element. Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @returns {any} */
function embeddedData() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "null");
}
