// libstdc++ computes in long double how many draws a real number takes.
#include <iostream>
#include <random>

template <class Engine> static void draw() {
  Engine engine(7);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::normal_distribution<double> normal;
  std::exponential_distribution<float> exponential;
  std::uniform_real_distribution<long double> extended;
  for (int i = 0; i < 4; i++) {
    std::cout << uniform(engine) << ' ';
    std::cout << normal(engine) << ' ';
    std::cout << exponential(engine) << ' ';
    std::cout << extended(engine) << '\n';
  }
}

int main() {
  draw<std::mt19937>();
  draw<std::mt19937_64>();
  draw<std::minstd_rand>();
  draw<std::ranlux24_base>();
  draw<std::ranlux48_base>();
}
