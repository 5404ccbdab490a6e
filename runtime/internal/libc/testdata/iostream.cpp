// Strings, and the standard streams with seeded flags and with every kind of input.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <string>

using std::cin;
using std::cout;
using std::ios;

template <class... Values> static void show(Values... values) {
  for (auto ignored : {(cout << std::setw(std::rand() % 14) << values << '|', 0)...}) (void)ignored;
  cout << std::endl;
}

static void output() {
  cout << 1.0 / 3 << ' ' << 12 << " default" << std::flush << '\n';
  ios::fmtflags usual = cout.flags();
  for (int i = 0; i < 300; i++) {
    cout.flags(ios::fmtflags(std::rand() % 0x8000));
    cout << std::setprecision(std::rand() % 12 - 1) << std::setfill("*0 "[i % 3]);
    show(0, -42, short(-3), 7u, -1L, 1ULL << 63, 5LL, true, false, 'c', "text", std::string("string"));
    show(0.0, -1.5f, 1234567.891, 1e-7, (void *)0, (void *)0xabc);
    if (!(cout.flags() & ios::uppercase)) show(INFINITY, NAN);
  }
  cout.flags(usual);
  cout.put('p').write("written\n", 8);
  cout.setstate(ios::failbit);
  cout << "lost";
  cout.clear();
  std::printf("in order %d\n", cout.good());
  std::cerr << "error " << 1 << std::endl;
  std::clog << "log\n";
}

template <class T> static void read(const char *text, T value, ios::fmtflags flags = ios::dec | ios::skipws) {
  FILE *file = std::fopen("input", "w");
  std::fputs(text, file);
  std::fclose(file);
  if (!std::freopen("input", "r", stdin)) std::abort();
  cin.clear();
  cin.flags(flags);
  cin >> value;
  cout << ' ' << value << '/' << cin.rdstate() << '/' << std::ftell(stdin);
}

static void input() {
  int a, b;
  double x;
  cin.tie(nullptr);
  cin >> a >> b >> x;
  cout << a << b << x;
  for (std::string line; std::getline(cin, line);) cout << '<' << line << '>' << cin.eof();
  for (const char *text : {"", " ", "12", " -7 ", "+", "-x", "40000", "-40000", "3000000000", "-2147483648", "99999999999999999999", "010",
                           "0x1f", "0x", "1.5e3x", ".5.", ".", "1e", "1e+ ", "e5", "-1e999", "1e39", "1e-999", "inf", "a-word-of-more-than-15-letters end"}) {
    cout << "\n'" << text << "'";
    read<short>(text, 1), read<unsigned short>(text, 1), read(text, 1), read(text, 1u), read(text, 1L), read(text, 1ULL);
    read(text, 1, ios::hex), read(text, 1, ios::oct), read(text, 1, ios::skipws);
    read(text, 1.0f), read(text, 1.0), read(text, '?'), read(text, '?', ios::dec), read<std::string>(text, "old");
  }
}

int main() {
  output();
  input();
  std::string text = "short";
  text.append(20, '!').insert(2, std::to_string(42)).replace(0, 1, "SSS");
  cout << '\n' << text << ' ' << text.substr(text.find('4'), 5) + "." << std::stoi("17") << std::endl;
}
