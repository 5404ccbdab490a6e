// The standard streams, of which each level of optimisation leaves other parts to libstdc++.
#include <iomanip>
#include <iostream>

using namespace std;

static ostream &tab(ostream &out) { return out << '\t'; }
static ios &fail(ios &stream) { return stream.setstate(ios::failbit), stream; }

static void state(ios &s) { cerr << s.good() << s.eof() << s.fail() << s.bad() << !s << bool(s) << s.rdstate() << endl; }

template <class... Values> static void show(Values... values) {
  for (auto ignored : {(cout << setw(12) << values << '|', 0)...}) (void)ignored;
  cout << endl;
}

static void numbers() {
  show(true, short(-1), (unsigned short)65535, -2, 3u, -4L, 5UL, -6LL, -7ULL, 0.1f, 1e10 / 3, 2.5L, (void *)0xab);
  show('a', (signed char)'b', (unsigned char)'c', "d", (const signed char *)"e", (const unsigned char *)"f");
}

int main() {
  numbers();
  cout << hex << showbase << boolalpha << left << fixed << setprecision(2) << setfill('.');
  numbers();
  cout << setbase(8) << resetiosflags(ios::left | ios::showbase) << setiosflags(ios::showpos);
  numbers();
  cout << setbase(7) << 10 << tab << setbase(16) << 10 << ends << setbase(10) << 10 << flush;
  cout << cout.fill('*') << cout.fill() << cout.widen('w') << fail << "lost" << setw(3);
  state(cout);
  cout.clear();
  cout << 1 << endl;

  cin.tie(nullptr);
  unsigned u;
  long l;
  float f;
  char c;
  cin >> hex >> u >> dec >> l >> f >> c;
  show(u, l, f, c);
  state(cin);
  unsigned short us = 1;
  unsigned long ul = 1;
  long long ll = 1;
  unsigned long long ull = 1;
  double d = 1;
  cin >> us >> ul >> ll >> ull >> d;
  show(us, ul, ll, ull, d);
  state(cin);
}
