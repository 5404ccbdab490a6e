// File and string streams, locales and buffers of the program's own.
#include <ctime>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <limits>
#include <sstream>
#include <vector>

using namespace std;

void state(const ios &s) { cout << '[' << s.eof() << s.fail() << s.bad() << "]\n"; }

void formats() {
  ostringstream out;
  out << setw(8) << left << setfill('.') << "ab" << right << setw(6) << -12 << internal << setw(6) << -12 << ' ';
  out << showbase << hex << uppercase << 255 << ' ' << oct << 8 << dec << ' ' << boolalpha << true << ' ';
  out << 1e-7 << ' ' << fixed << setprecision(3) << 2.0 / 3 << ' ' << scientific << 12345.678L << ' ' << hexfloat << 0.5;
  out << defaultfloat << showpos << showpoint << ' ' << 1.0f << ' ' << quoted("a \"b\"");
  cout << out.str() << ' ' << out.tellp() << endl;
  const tm when = {5, 4, 3, 2, 1, 101};
  cout << put_time(&when, "%F %T %b") << '\n';
}

void parsing() {
  istringstream in("12 -3.5e2 0x1f word  true 99999999999 x");
  int a, b, big;
  double d;
  bool flag;
  char word[3];
  string rest;
  in >> a >> d >> hex >> b >> dec >> setw(3) >> word >> rest >> boolalpha >> flag >> big;
  cout << a << ' ' << d << ' ' << b << ' ' << word << ' ' << rest << ' ' << flag << ' ' << big;
  state(in);
  for (const char *text : {"1e999", "", "+", "1e", ".5"}) {
    istringstream number(text);
    number >> d;
    cout << d;
    state(number);
  }
  stringstream fields("a,b,,c");
  for (string field; getline(fields, field, ',');)
    cout << '<' << field << '>';
  state(fields);
  for (const char *text : {"abc\nd", "abcd\n", "ab", "", "\n"}) {
    istringstream line(text), skipped(text);
    char small[4];
    line.getline(small, sizeof small);
    cout << small << line.gcount() << skipped.ignore(3, '\n').gcount() << skipped.eof();
    state(line);
  }
  istringstream numbers("1 2 3"), moved(std::move(numbers));
  const vector<int> all{istream_iterator<int>(moved), {}};
  copy(all.begin(), all.end(), ostream_iterator<int>(cout, ";"));
}

void files() {
  {
    ofstream out("data.txt");
    for (int i = 0; i < 2000; i++)
      out << i << ' ' << i * 0.25 << '\n';
  }
  ofstream("data.txt", ios::app) << "last";
  ifstream in("data.txt", ios::ate);
  cout << in.tellg() << ' ';
  in.seekg(0);
  double sum = 0;
  for (double x; in >> x;)
    sum += x;
  cout << sum;
  state(in);
  in.clear();
  cout << string(istreambuf_iterator<char>(in), {}) << '\n';

  fstream both("data.bin", ios::in | ios::out | ios::trunc | ios::binary);
  vector<int> written(5000, 7), read(5001);
  both.write(reinterpret_cast<char *>(written.data()), 20000).seekp(4).put(9);
  both.seekg(0);
  both.read(reinterpret_cast<char *>(read.data()), 20004);
  cout << both.gcount() << ' ' << read[1] << ' ' << read[4999];
  state(both);

  stringstream whole;
  whole << ifstream("data.txt").rdbuf();
  cout << whole.str().size() << '\n';
  ifstream missing("absent.txt");
  state(missing);
  try {
    missing.exceptions(ios::failbit);
  } catch (const ios::failure &e) {
    cout << e.what() << '\n';
  }
}

struct Shouting : streambuf {
  int overflow(int c) override { return c == '!' ? throw 1 : putchar(toupper(c)); }
};

struct Thousands : numpunct<char> {
  char do_thousands_sep() const override { return '\''; }
  string do_grouping() const override { return "\3"; }
};

void customised() {
  Shouting shouting;
  ostream loud(&shouting);
  loud << "quiet " << 1e20 << "!unseen";
  state(loud);
  stringstream grouped;
  grouped.imbue(locale(grouped.getloc(), new Thousands));
  grouped << 1234567 << " 12'34";
  long first, second;
  cout << grouped.str() << ' ' << bool(grouped >> first) << first << bool(grouped >> second) << '\n';
  const int slot = ios::xalloc() + 20;
  grouped.iword(slot) = 5;
  ios copy(nullptr);
  cout << copy.copyfmt(grouped).iword(slot) << '\n';

  ostringstream captured;
  streambuf *real = cout.rdbuf(captured.rdbuf());
  cout << "hidden";
  cout.rdbuf(real);
  cerr << captured.str() << '\n';
}

int main() {
  ios::sync_with_stdio(false);
  int n;
  string line;
  cin >> n;
  cin.ignore(numeric_limits<streamsize>::max(), '\n');
  cout << n << char(cin.peek()) << char(cin.get());
  while (getline(cin >> ws, line))
    cout << line << '|';
  formats();
  parsing();
  files();
  customised();
}
