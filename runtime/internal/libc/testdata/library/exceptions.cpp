// Throws, catches and unwinds in each way that the language has.
#include <any>
#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <pthread.h>
#include <stdexcept>
#include <string>
#include <thread>
#include <variant>
#include <vector>

struct Noisy {
  const char *name;
  ~Noisy() { printf("~%s with %d flying\n", name, std::uncaught_exceptions()); }
};

struct Base {
  int id = 1;
  virtual ~Base() {}
};
struct Other {
  int tag = 2;
};
struct Left : virtual Base {};
struct Right : virtual Base {};
struct Diamond : Other, Left, Right {};
struct Hidden : private Other {};
struct First : Other {};
struct Second : Other {};
struct Twice : First, Second {};

struct Counted {
  Counted() { puts("made"); }
  Counted(const Counted &) { puts("copied"); }
  ~Counted() { puts("destroyed"); }
};

template <typename Body> void attempt(Body body) {
  try {
    body();
    puts("nothing");
  } catch (const std::exception &e) {
    char *name = abi::__cxa_demangle(typeid(e).name(), nullptr, nullptr, nullptr);
    printf("%s: %s\n", name, e.what());
    free(name);
  } catch (int n) {
    printf("int %d\n", n);
  } catch (double d) {
    printf("double %g\n", d);
  } catch (const char *text) {
    printf("text %s\n", text ? text : "(none)");
  } catch (const std::string &text) {
    printf("string %s\n", text.c_str());
  } catch (Base &b) {
    printf("base %d\n", b.id);
  } catch (Other o) {
    printf("other %d\n", o.tag);
  } catch (const Base *b) {
    printf("pointer to base %d\n", b ? b->id : 0);
  } catch (const int *const *p) {
    printf("two levels %d\n", **p);
  } catch (void *) {
    puts("some pointer");
  } catch (...) {
    puts("something else");
  }
}

__attribute__((noinline)) long descend(int depth) {
  Noisy guard{"frame"};
  if (depth == 0)
    throw std::runtime_error("bottom");
  return descend(depth - 1) + depth;
}

void matching() {
  static Diamond diamond;
  static int seven = 7, *pointer = &seven;
  attempt([] { throw 42; });
  attempt([] { throw 42L; });
  attempt([] { throw 2.5; });
  attempt([] { throw "literal"; });
  attempt([] { throw std::string(30, 's'); });
  attempt([] { throw Diamond(); });
  attempt([] { throw First(); });
  attempt([] { throw Hidden(); });
  attempt([] { throw Twice(); });
  attempt([] { throw &diamond; });
  attempt([] { throw static_cast<Diamond *>(nullptr); });
  attempt([] { throw nullptr; });
  attempt([] { throw &pointer; });
  attempt([] { throw pointer; });
  attempt([] { throw static_cast<const int *>(pointer); });
  attempt([] { throw &matching; });
}

void standard() {
  volatile size_t huge = size_t{1} << 60;
  attempt([] { (void)std::vector<int>(3).at(5); });
  attempt([] { (void)std::map<int, int>().at(5); });
  attempt([] { (void)std::string("abc").substr(9); });
  attempt([] { std::stoi("x"); });
  attempt([] { std::stoi("99999999999"); });
  attempt([&] { std::vector<long>().reserve(huge * 4); });
  attempt([&] { printf("%p", operator new(huge)); });
  attempt([] { std::function<void()>()(); });
  attempt([] { std::optional<int>().value(); });
  attempt([] { std::get<int>(std::variant<int, char>('c')); });
  attempt([] { std::any_cast<int>(std::any('c')); });
  attempt([] { std::shared_ptr<int>(std::weak_ptr<int>()); });
  attempt([] { Left left; (void)dynamic_cast<Right &>(static_cast<Base &>(left)); });
  attempt([] { Base *volatile none = nullptr; puts(typeid(*none).name()); });
  attempt([] { std::thread().join(); });
  attempt([] { throw std::system_error(ENOENT, std::generic_category(), "open"); });
}

struct CatchesWhileUnwinding {
  ~CatchesWhileUnwinding() { attempt([] { descend(0); }); }
};

int lazily() {
  static int tries;
  static int value = ++tries < 2 ? throw tries : tries;
  return value;
}

void unwinding() {
  attempt([] { descend(2); });
  attempt([] { CatchesWhileUnwinding inner; throw 1; });
  attempt([] {
    try {
      throw Counted();
    } catch (Counted copy) {
      attempt([] { throw; });
      throw;
    }
  });
  attempt([] {
    try {
      throw std::logic_error("inner");
    } catch (...) {
      try {
        std::throw_with_nested(std::range_error("outer"));
      } catch (const std::exception &e) {
        std::rethrow_if_nested(e);
      }
    }
  });
  attempt([] {
    int numbers[] = {3, 1, 2};
    Noisy guard{"sorter"};
    qsort(numbers, 3, sizeof(int), [](const void *, const void *) -> int { throw 3; });
  });
  attempt(lazily);
  attempt([] { throw lazily(); });
  std::once_flag once;
  attempt([&] { std::call_once(once, [] { throw 4; }); });
  attempt([&] { std::call_once(once, [] { throw 5; }); });
}

// Enough rounds for the code to be compiled, with values that live across the throws.
__attribute__((noinline)) int sometimes(int i) { return i % 7 == 3 ? throw i : i; }

void hot() {
  long returned = 0, thrown = 0;
  double weight = 0;
  for (int i = 0; i < 30000; i++) {
    try {
      weight += 0.5;
      returned += sometimes(i);
    } catch (int n) {
      thrown += n + static_cast<long>(weight);
    }
  }
  printf("%ld %ld\n", returned, thrown);
}

void threads() {
  std::exception_ptr failure;
  std::thread([&] {
    try {
      descend(1);
    } catch (...) {
      failure = std::current_exception();
    }
  }).join();
  attempt([&] { std::rethrow_exception(failure); });
  attempt([] { std::rethrow_exception(std::make_exception_ptr(Counted())); });
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void *) -> void * {
    struct Last {
      ~Last() { puts("unwound by pthread_exit"); }
    } last;
    try {
      pthread_exit(nullptr);
    } catch (int) {
    } catch (...) {
      puts("passing through");
      throw;
    }
    return nullptr;
  }, nullptr);
  pthread_join(thread, nullptr);
}

int main() {
  matching();
  standard();
  unwinding();
  hot();
  threads();
  std::set_terminate([] {
    puts("terminating, with nothing destroyed");
    exit(3);
  });
  descend(1);
}
