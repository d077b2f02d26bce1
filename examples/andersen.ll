; A callback that is found in one field fetches what lies in the other.
@item = internal global i32 0

define internal ptr @second(ptr %pair) {
  %field = getelementptr inbounds i8, ptr %pair, i64 8
  %held = load ptr, ptr %field
  ret ptr %held
}

define void @run() {
  %pair = alloca [2 x ptr]
  %field = getelementptr inbounds i8, ptr %pair, i64 8
  store ptr @second, ptr %pair
  store ptr @item, ptr %field
  %callback = load ptr, ptr %pair
  %fetched = call ptr %callback(ptr %pair)
  ret void
}
