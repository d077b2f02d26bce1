; The shadow of the live objects, against which accesses are checked. Each thread has its own.
;
; Its first 64 entries are the latest blocks from the heap. The rest is a stack: variables, and then each frame's slots
; and the claims about that call. What it does not know it does not judge, and it stops for good when it is full or has
; seen its share of events, so it costs a long run little.
;
; An entry has a start, an end, a kind, a fact or -1, and a word that depends on the kind:
;   0  an object; whether its address has been stored or handed out. With a fact, it is never written
;   1  the object behind an argument of the call that the next entry of kind 2 below is about
;   2  a call touches only so much: the ways for its arguments' objects, and above them those for all others
;   3  a call keeps no pointer into this object; the cell that one was last stored to
;   4  this object is not freed during a call

%ascribe.entry = type { i64, i64, i32, i32, i64 }

@ascribe.entries = internal thread_local global [512 x %ascribe.entry] zeroinitializer
@ascribe.depth = internal thread_local global i32 0
@ascribe.blocks = internal thread_local global i32 0
@ascribe.events = internal thread_local global i32 0

declare void @ascribe.check(i1, i32, i64, i64, double)
declare void @ascribe.variables()

define internal void @ascribe.judge(i1 %holds, i32 %fact) nounwind {
  call void @ascribe.check(i1 %holds, i32 %fact, i64 0, i64 0, double 0.0)
  ret void
}

define internal i1 @ascribe.is_on() nounwind {
  %seen = load i32, ptr @ascribe.events
  %is_on = icmp ult i32 %seen, 200000
  %step = zext i1 %is_on to i32
  %more = add i32 %seen, %step
  store i32 %more, ptr @ascribe.events
  ret i1 %is_on
}

define internal ptr @ascribe.entry(i32 %number) nounwind {
  %entry = getelementptr %ascribe.entry, ptr @ascribe.entries, i32 %number
  ret ptr %entry
}

define internal ptr @ascribe.top() nounwind {
  %depth = load i32, ptr @ascribe.depth
  %last = sub i32 %depth, 1
  %entry = call ptr @ascribe.entry(i32 %last)
  ret ptr %entry
}

define internal i1 @ascribe.covers(%ascribe.entry %entry, i64 %address) nounwind {
  %start = extractvalue %ascribe.entry %entry, 0
  %end = extractvalue %ascribe.entry %entry, 1
  %distance = sub i64 %address, %start
  %size = sub i64 %end, %start
  %covers = icmp ult i64 %distance, %size
  ret i1 %covers
}

; The latest entry of a kind that covers an address, or null.
define internal ptr @ascribe.find(i64 %address, i32 %wanted) nounwind noinline {
start:
  %depth = load i32, ptr @ascribe.depth
  br label %next
next:
  %above = phi i32 [ %depth, %start ], [ %number, %other ]
  %number = sub i32 %above, 1
  %is_over = icmp eq i32 %above, 0
  br i1 %is_over, label %none, label %look
look:
  %place = getelementptr %ascribe.entry, ptr @ascribe.entries, i32 %number
  %entry = load %ascribe.entry, ptr %place
  %kind = extractvalue %ascribe.entry %entry, 2
  %is_wanted = icmp eq i32 %kind, %wanted
  %covers = call i1 @ascribe.covers(%ascribe.entry %entry, i64 %address)
  %is_it = and i1 %is_wanted, %covers
  br i1 %is_it, label %found, label %other
other:
  br label %next
found:
  ret ptr %place
none:
  ret ptr null
}

; As `find`, but null too once the shadow has stopped.
define internal ptr @ascribe.look_up(i64 %address, i32 %kind) nounwind {
  %is_on = call i1 @ascribe.is_on()
  br i1 %is_on, label %on, label %off
on:
  %entry = call ptr @ascribe.find(i64 %address, i32 %kind)
  ret ptr %entry
off:
  ret ptr null
}

define internal void @ascribe.write(ptr %place, i64 %start, i64 %end, i32 %kind, i32 %fact, i64 %word) nounwind {
  %with_start = insertvalue %ascribe.entry zeroinitializer, i64 %start, 0
  %with_end = insertvalue %ascribe.entry %with_start, i64 %end, 1
  %with_kind = insertvalue %ascribe.entry %with_end, i32 %kind, 2
  %with_fact = insertvalue %ascribe.entry %with_kind, i32 %fact, 3
  %entry = insertvalue %ascribe.entry %with_fact, i64 %word, 4
  store %ascribe.entry %entry, ptr %place
  ret void
}

define void @ascribe.push(i64 %start, i64 %size, i32 %kind, i32 %fact, i64 %word) nounwind noinline {
  %depth = load i32, ptr @ascribe.depth
  %is_full = icmp eq i32 %depth, 512
  br i1 %is_full, label %stop, label %add
stop:
  store i32 -1, ptr @ascribe.events
  ret void
add:
  %place = call ptr @ascribe.entry(i32 %depth)
  %end = add i64 %start, %size
  call void @ascribe.write(ptr %place, i64 %start, i64 %end, i32 %kind, i32 %fact, i64 %word)
  %deeper = add i32 %depth, 1
  store i32 %deeper, ptr @ascribe.depth
  ret void
}

; The depth, to go back to.
define i32 @ascribe.mark() nounwind noinline {
  %found = load i32, ptr @ascribe.depth
  %is_first = icmp eq i32 %found, 0
  br i1 %is_first, label %begin, label %done
begin:
  store i32 64, ptr @ascribe.depth
  call void @ascribe.variables()
  br label %done
done:
  %depth = load i32, ptr @ascribe.depth
  ret i32 %depth
}

define void @ascribe.release(i32 %depth) nounwind noinline {
  store i32 %depth, ptr @ascribe.depth
  ret void
}

define void @ascribe.allocated(i64 %start, i64 %size) nounwind noinline {
  %is_null = icmp eq i64 %start, 0
  br i1 %is_null, label %done, label %add
add:
  call void @ascribe.forget(i64 %start)
  %count = load i32, ptr @ascribe.blocks
  %more = add i32 %count, 1
  store i32 %more, ptr @ascribe.blocks
  %number = and i32 %count, 63
  %place = call ptr @ascribe.entry(i32 %number)
  %end = add i64 %start, %size
  call void @ascribe.write(ptr %place, i64 %start, i64 %end, i32 0, i32 -1, i64 0)
  br label %done
done:
  ret void
}

; Other code may free a block that it is given.
define void @ascribe.forget(i64 %address) nounwind noinline {
  %object = call ptr @ascribe.look_up(i64 %address, i32 0)
  %past_heap = call ptr @ascribe.entry(i32 64)
  %is_known = icmp ne ptr %object, null
  %is_low = icmp ult ptr %object, %past_heap
  %is_block = and i1 %is_known, %is_low
  br i1 %is_block, label %clear, label %done
clear:
  store %ascribe.entry zeroinitializer, ptr %object
  br label %done
done:
  ret void
}

define void @ascribe.freed(i64 %address) nounwind noinline {
  %claim = call ptr @ascribe.look_up(i64 %address, i32 4)
  %is_claimed = icmp ne ptr %claim, null
  br i1 %is_claimed, label %violated, label %done
violated:
  %entry = load %ascribe.entry, ptr %claim
  %fact = extractvalue %ascribe.entry %entry, 3
  call void @ascribe.judge(i1 false, i32 %fact)
  br label %done
done:
  call void @ascribe.forget(i64 %address)
  ret void
}

; An address is stored to a cell or, if that is zero, goes where the shadow cannot follow.
define void @ascribe.exposed(i64 %address, i64 %cell) nounwind noinline {
  call void @ascribe.note(i64 %address, i32 0, i64 1)
  %before = sub i64 %address, 1
  call void @ascribe.note(i64 %before, i32 0, i64 1)
  call void @ascribe.note(i64 %address, i32 3, i64 %cell)
  ret void
}

define internal void @ascribe.note(i64 %address, i32 %kind, i64 %word) nounwind {
  %entry = call ptr @ascribe.look_up(i64 %address, i32 %kind)
  %is_known = icmp ne ptr %entry, null
  br i1 %is_known, label %note, label %done
note:
  %place = getelementptr %ascribe.entry, ptr %entry, i32 0, i32 4
  store i64 %word, ptr %place
  br label %done
done:
  ret void
}

; Pointers move in a way that is not followed.
define void @ascribe.stop() nounwind noinline {
  store i32 -1, ptr @ascribe.events
  ret void
}

; Pushes an entry with the bounds of the object behind an address, or else with these.
define internal void @ascribe.push_like(ptr %object, i64 %size_otherwise, i32 %kind, i32 %fact) nounwind {
  %is_known = icmp ne ptr %object, null
  br i1 %is_known, label %known, label %unknown
known:
  %entry = load %ascribe.entry, ptr %object
  %start = extractvalue %ascribe.entry %entry, 0
  %end = extractvalue %ascribe.entry %entry, 1
  %size = sub i64 %end, %start
  call void @ascribe.push(i64 %start, i64 %size, i32 %kind, i32 %fact, i64 0)
  ret void
unknown:
  call void @ascribe.push(i64 0, i64 %size_otherwise, i32 %kind, i32 %fact, i64 0)
  ret void
}

; A pointer to an object's end may be that of the next one's start, so both count. An unknown object may be any.
define void @ascribe.argument(i64 %address) nounwind noinline {
  %object = call ptr @ascribe.look_up(i64 %address, i32 0)
  %is_null = icmp eq i64 %address, 0
  %size_otherwise = select i1 %is_null, i64 0, i64 -1
  call void @ascribe.push_like(ptr %object, i64 %size_otherwise, i32 1, i32 -1)
  %before = sub i64 %address, 1
  %neighbour = call ptr @ascribe.look_up(i64 %before, i32 0)
  call void @ascribe.push_like(ptr %neighbour, i64 0, i32 1, i32 -1)
  ret void
}

; Judges an access by each call that is under way and is younger than its object.
define void @ascribe.accessed(i64 %address, i64 %ways) nounwind noinline {
start:
  %object = call ptr @ascribe.look_up(i64 %address, i32 0)
  %is_known = icmp ne ptr %object, null
  br i1 %is_known, label %known, label %done
known:
  %described = load %ascribe.entry, ptr %object
  %unwritten = extractvalue %ascribe.entry %described, 3
  %is_constant = icmp ne i32 %unwritten, -1
  %top = call ptr @ascribe.top()
  br i1 %is_constant, label %constant, label %next
constant:
  %is_read = icmp eq i64 %ways, 1
  call void @ascribe.judge(i1 %is_read, i32 %unwritten)
  ret void
next:
  %place = phi ptr [ %top, %known ], [ %below, %look ], [ %below, %claim ]
  %was_passed = phi i1 [ false, %known ], [ %is_passed, %look ], [ false, %claim ]
  %is_over = icmp ule ptr %place, %object
  br i1 %is_over, label %done, label %look
look:
  %below = getelementptr %ascribe.entry, ptr %place, i32 -1
  %entry = load %ascribe.entry, ptr %place
  %kind = extractvalue %ascribe.entry %entry, 2
  %is_argument = icmp eq i32 %kind, 1
  %covers = call i1 @ascribe.covers(%ascribe.entry %entry, i64 %address)
  %is_this = and i1 %is_argument, %covers
  %is_passed = or i1 %was_passed, %is_this
  %is_claim = icmp eq i32 %kind, 2
  br i1 %is_claim, label %claim, label %next
claim:
  %both = extractvalue %ascribe.entry %entry, 4
  %for_others = lshr i64 %both, 2
  %for_arguments = select i1 %is_passed, i64 %both, i64 0
  %allowed = or i64 %for_others, %for_arguments
  %within = and i64 %ways, %allowed
  %holds = icmp eq i64 %within, %ways
  %fact = extractvalue %ascribe.entry %entry, 3
  call void @ascribe.judge(i1 %holds, i32 %fact)
  br label %next
done:
  ret void
}

; So many bytes lie behind an address and, if it lasts, do so throughout the call.
define void @ascribe.spans(i64 %address, i64 %bytes, i1 %lasts, i32 %fact) nounwind noinline {
  %object = call ptr @ascribe.look_up(i64 %address, i32 0)
  %is_known = icmp ne ptr %object, null
  br i1 %is_known, label %known, label %done
known:
  %entry = load %ascribe.entry, ptr %object
  %end = extractvalue %ascribe.entry %entry, 1
  %left = sub i64 %end, %address
  %holds = icmp uge i64 %left, %bytes
  call void @ascribe.judge(i1 %holds, i32 %fact)
  br i1 %lasts, label %watch, label %done
watch:
  call void @ascribe.push_like(ptr %object, i64 0, i32 4, i32 %fact)
  br label %done
done:
  ret void
}

; Pushes the claim that a parameter is not kept. It covers nothing if the callee could have the address from memory.
define ptr @ascribe.lent(i64 %address, i32 %fact) nounwind noinline {
start:
  %object = call ptr @ascribe.look_up(i64 %address, i32 0)
  %is_known = icmp ne ptr %object, null
  br i1 %is_known, label %known, label %push
known:
  %entry = load %ascribe.entry, ptr %object
  %exposure = extractvalue %ascribe.entry %entry, 4
  %is_private = icmp eq i64 %exposure, 0
  %private = select i1 %is_private, ptr %object, ptr null
  br label %push
push:
  %watched = phi ptr [ null, %start ], [ %private, %known ]
  call void @ascribe.push_like(ptr %watched, i64 0, i32 3, i32 %fact)
  %claim = call ptr @ascribe.top()
  ret ptr %claim
}

; Nor does it if the callee has the address from another parameter.
define void @ascribe.also_passed(ptr %claim, i64 %address) nounwind noinline {
  %entry = load %ascribe.entry, ptr %claim
  %before = sub i64 %address, 1
  %is_within = call i1 @ascribe.covers(%ascribe.entry %entry, i64 %address)
  %is_at_end = call i1 @ascribe.covers(%ascribe.entry %entry, i64 %before)
  %is_shared = or i1 %is_within, %is_at_end
  br i1 %is_shared, label %drop, label %done
drop:
  call void @ascribe.write(ptr %claim, i64 0, i64 0, i32 3, i32 -1, i64 0)
  br label %done
done:
  ret void
}

; At a return, neither the result nor an older object may hold the address.
define void @ascribe.given_back(ptr %claim, i64 %result, i32 %fact) nounwind noinline {
start:
  %is_on = call i1 @ascribe.is_on()
  br i1 %is_on, label %on, label %done
on:
  %entry = load %ascribe.entry, ptr %claim
  %cell = extractvalue %ascribe.entry %entry, 4
  %holder = call ptr @ascribe.find(i64 %cell, i32 0)
  %is_known = icmp ne ptr %holder, null
  %is_older = icmp ult ptr %holder, %claim
  %outlives = and i1 %is_known, %is_older
  br i1 %outlives, label %look, label %judge
look:
  %pointer = inttoptr i64 %cell to ptr
  %held = load volatile ptr, ptr %pointer, align 1
  %address = ptrtoint ptr %held to i64
  br label %judge
judge:
  %stored = phi i64 [ 0, %on ], [ %address, %look ]
  %is_stored = call i1 @ascribe.covers(%ascribe.entry %entry, i64 %stored)
  %is_returned = call i1 @ascribe.covers(%ascribe.entry %entry, i64 %result)
  %is_kept = or i1 %is_stored, %is_returned
  %holds = xor i1 %is_kept, true
  call void @ascribe.judge(i1 %holds, i32 %fact)
  br label %done
done:
  ret void
}

; `noalias`: the frame remembers the last read and the last write on each side, through the parameter and not.
define void @ascribe.apart(ptr %own, ptr %others, i64 %start, i64 %size, i64 %ways, i32 %fact) nounwind noinline {
  %end = add i64 %start, %size
  %is_write = icmp ne i64 %ways, 1
  %their_write = getelementptr { i64, i64 }, ptr %others, i32 1
  %meets_read = call i1 @ascribe.meets(ptr %others, i64 %start, i64 %end)
  %meets_write = call i1 @ascribe.meets(ptr %their_write, i64 %start, i64 %end)
  %changes_read = and i1 %is_write, %meets_read
  %conflicts = or i1 %changes_read, %meets_write
  %holds = xor i1 %conflicts, true
  call void @ascribe.judge(i1 %holds, i32 %fact)
  %number = zext i1 %is_write to i32
  %last_start = getelementptr { i64, i64 }, ptr %own, i32 %number, i32 0
  %last_end = getelementptr { i64, i64 }, ptr %own, i32 %number, i32 1
  store i64 %start, ptr %last_start
  store i64 %end, ptr %last_end
  ret void
}

define internal i1 @ascribe.meets(ptr %last, i64 %start, i64 %end) nounwind {
  %range = load { i64, i64 }, ptr %last
  %last_start = extractvalue { i64, i64 } %range, 0
  %last_end = extractvalue { i64, i64 } %range, 1
  %starts_before = icmp ult i64 %start, %last_end
  %ends_after = icmp ugt i64 %end, %last_start
  %meets = and i1 %starts_before, %ends_after
  ret i1 %meets
}
