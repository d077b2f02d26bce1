#include "options.h"

#include "llvm/ADT/StringExtras.h"
#include <cstdlib>

using namespace llvm;

namespace ascribe {
namespace {

// The build system already keeps every core busy. docs/plugin.md has the reasons for the rest.
constexpr StringLiteral Defaults = "threads=1;at=end+link-start;unwritten=dereferenceable+range";
constexpr StringLiteral Places[] = {"before-inlining", "after-inlining", "end", "link-start", "link-end"};

/// A pipeline gives commas a meaning of its own, so lists may have plus signs in their place.
std::string withCommas(StringRef list) {
  std::string commas = list.str();
  llvm::replace(commas, '+', ',');
  return commas;
}

StringSet<> namesIn(StringRef list) {
  SmallVector<StringRef> names;
  SplitString(list, names, "+,");
  return StringSet<>(from_range, names);
}

Error set(Options &options, StringRef name, StringRef value) {
  if (name == "limit") {
    if (value.getAsInteger(10, options.limit))
      return createStringError("`limit` takes a number, not `" + value + "`");
    return Error::success();
  }
  if (name == "control-flow") {
    options.rewritesControlFlow = value == "true";
    if (value != "true" && value != "false")
      return createStringError("`control-flow` takes `true` or `false`, not `" + value + "`");
    return Error::success();
  }
  if (name == "at") {
    options.places = namesIn(value);
    for (StringRef place : options.places.keys())
      if (!is_contained(Places, place))
        return createStringError("no place `" + place + "`; there are " + join(ArrayRef(Places), ", "));
    return Error::success();
  }
  if (name == "unwritten") {
    options.unwritten = namesIn(value);
    // `skip` knows the names, and suggests some for a wrong one.
    std::shared_ptr<AscribeSettings> scratch(ascribe_settings_new(), ascribe_settings_free);
    return checked(ascribe_settings_set(scratch.get(), "skip", withCommas(value).c_str()));
  }
  return checked(ascribe_settings_set(options.settings.get(), name.str().c_str(), withCommas(value).c_str()));
}

} // namespace

Expected<Options> Options::parse(StringRef parameters) {
  Options options;
  options.settings = {ascribe_settings_new(), ascribe_settings_free};
  for (StringRef source : {StringRef(Defaults), StringRef(std::getenv("ASCRIBE_OPTIONS")), parameters}) {
    SmallVector<StringRef> entries;
    SplitString(source, entries, "; ");
    for (StringRef entry : entries) {
      auto [name, value] = entry.split('=');
      if (Error error = set(options, name, entry.contains('=') ? value : "true"))
        return error;
    }
  }
  if (!options.rewritesControlFlow)
    if (Error error = set(options, "skip", "jump-threading+phi-folding"))
      return error;
  return options;
}

Error checked(AscribeError *error) {
  if (!error)
    return Error::success();
  Error taken = createStringError(Twine(ascribe_error_message(error)));
  ascribe_error_free(error);
  return taken;
}

} // namespace ascribe
