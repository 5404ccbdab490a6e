// Seeded work on the containers whose helpers are in the compiled part of libstdc++.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

template <class Iterator> static unsigned digest(Iterator first, Iterator last) {
  unsigned sum = 0;
  for (; first != last; ++first) sum = sum * 31 + *first;
  return sum;
}

template <class Container> static void show(const Container &c) {
  std::printf("%zu %x %x\n", c.size(), digest(c.begin(), c.end()), digest(c.rbegin(), c.rend()));
}

// blackHeight is negative if a rule of red-black trees is broken.
static int blackHeight(const std::_Rb_tree_node_base *node) {
  if (!node) return 0;
  for (auto child : {node->_M_left, node->_M_right})
    if (child && (child->_M_parent != node || (node->_M_color == std::_S_red && child->_M_color == std::_S_red))) return -99;
  int left = blackHeight(node->_M_left);
  return left == blackHeight(node->_M_right) ? left + node->_M_color : -99;
}

static void trees() {
  for (int range : {2, 5, 20, 200}) {
    std::multiset<int> set;
    for (int i = 0; i < 600; i++) {
      int key = std::rand() % range;
      if (std::rand() % 3 && i < 400) set.insert(key);
      else set.erase(key);
      if (blackHeight(set.end()._M_node->_M_parent) < 0) std::puts("unbalanced");
      if (i % (1 + range / 10) == 0) show(set);
    }
  }
  std::map<int, int> map;
  for (int i = 0; i < 30; i++) map[i * 7 % 10] += i;
  for (auto entry = map.begin(); entry != map.end(); entry = map.erase(entry)) std::printf("%d:%d ", entry->first, entry->second);
}

static void lists() {
  std::list<int> lists[2];
  for (int i = 0; i < 600; i++) {
    int which = std::rand() % 2;
    std::list<int> &a = lists[which], &b = lists[1 - which];
    auto place = std::next(a.begin(), std::rand() % (a.size() + 1));
    switch (std::rand() % 10) {
    case 0: a.erase(place, a.end()); break;
    case 1: a.reverse(); break;
    case 2: a.swap(b); break;
    case 3: a.swap(a); break;
    case 4: a.sort(); break;
    case 5: a.splice(place, b, std::next(b.begin(), std::rand() % (b.size() + 1)), b.end()); break;
    default: a.insert(place, std::rand() % 100);
    }
    show(a);
    show(b);
  }
}

static void hashes() {
  for (float factor : {1.0f, 0.3f, 2.5f}) {
    std::unordered_set<int> set;
    set.max_load_factor(factor);
    for (int i = 0; i < 1500; i++) {
      set.insert(std::rand());
      if (i < 30 || i % 100 == 0) std::printf("%zu %x\n", set.bucket_count(), digest(set.begin(), set.end()));
    }
  }
  for (int size = 0; size < 100000; size += 1 + size / 9) std::printf("%zu ", std::unordered_set<int>(size).bucket_count());
  std::unordered_map<double, int> map;
  map.reserve(20);
  for (int i = 0; i < 40; i++) map[i * 0.1] = i;
  for (auto entry : map) std::printf("%d ", entry.second);
  for (int size = 0; size < 20; size++) std::printf("%zx\n", std::_Hash_bytes("some \xe9\xff bytes to be hashed", size, 0xc70f6907));
}

int main() {
  auto start = std::chrono::steady_clock::now();
  auto date = std::chrono::system_clock::now();
  trees();
  lists();
  hashes();
  std::printf("%d %d\n", std::chrono::steady_clock::now() > start, std::chrono::system_clock::now() > date);
}
