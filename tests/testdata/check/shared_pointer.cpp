// Verdict: ok. Either thread may drop the last reference.
#include <cassert>
#include <memory>
#include <thread>

int main() {
  auto number = std::make_shared<int>(7);
  std::thread reader([number] { assert(*number == 7); });
  number.reset();
  reader.join();
}
