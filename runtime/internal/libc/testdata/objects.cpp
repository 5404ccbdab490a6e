// new, delete, static locals and the destructors of globals.
#include <cstdio>
#include <new>

struct Noisy {
  const char *name;
  explicit Noisy(const char *name = "element") : name(name) { std::printf("make %s\n", name); }
  virtual ~Noisy() { std::printf("end %s\n", name); }
};

struct alignas(256) Aligned { char byte; };

static Noisy global("global");

static void once() { static Noisy local("static local"); }

int main() {
  once();
  once();
  Noisy *volatile one = new Noisy("heap"), *volatile many = new Noisy[2];
  Aligned *volatile aligned = new (std::nothrow) Aligned;
#ifdef __cpp_aligned_new
  if (reinterpret_cast<unsigned long>(aligned) % 256) std::puts("misaligned");
#endif
  delete one;
  delete[] many;
  delete aligned;
}
