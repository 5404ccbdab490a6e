// dynamic_cast between all parts of objects with repeated, virtual and private bases.
#include <cstdio>
#include <typeinfo>

struct Root { virtual ~Root() {} long data = 0; };
struct Other { virtual ~Other() {} };
struct Left : Root {};
struct Right : Root {};
struct Leaf : Left {};
struct Twice : Left, Right, Other {};
struct SharedLeft : virtual Root { SharedLeft(); };
struct SharedRight : virtual Root {};
struct Diamond : Other, SharedLeft, SharedRight {};
struct First : SharedLeft {};
struct Second : SharedLeft {};
struct Ambiguous : First, Second, Other {};
struct Hidden : private Left, Other { Root *root() { return this; } };
struct HalfHidden : private SharedLeft, SharedRight {};

template <class... To, class From> void castTo(From *from) {
  void *results[] = {dynamic_cast<To *>(from)...};
  for (void *result : results) std::printf(" %ld", result ? (char *)result - (char *)from : -1);
  std::printf(" %s\n", typeid(*from).name());
}

template <class From> void show(From *pointer) {
  From *volatile hidden = pointer;
  castTo<Root, Other, Left, Right, Leaf, Twice, SharedLeft, SharedRight, Diamond, First, Second, Ambiguous, Hidden,
         HalfHidden, void>(hidden);
}

SharedLeft::SharedLeft() { show<Root>(this); }

int main() {
  show<Root>(new Root);
  show<Root>(new Leaf);
  show<Root>((Left *)new Twice);
  show<Root>((Right *)new Twice);
  show<Other>(new Twice);
  show<Root>(new Diamond);
  show<Other>(new Diamond);
  show<SharedRight>(new Diamond);
  show<Root>(new Ambiguous);
  show<SharedLeft>((Second *)new Ambiguous);
  show<Other>(new Ambiguous);
  show((new Hidden)->root());
  show<Other>(new Hidden);
  show<Root>((SharedRight *)new HalfHidden);
}
