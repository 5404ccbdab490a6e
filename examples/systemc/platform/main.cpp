// A platform for weft run --system: private coherent caches, a bus, DRAM and a device.
// docs/guides/system.md describes it. Its arguments are settings, such as line=128.

#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <systemc>
#include <vector>

#include "../bridge/bridge.h"
#include "bus.h"
#include "cache.h"
#include "crc_unit.h"
#include "dram.h"

namespace {

// Times are in cycles.
struct Settings {
  unsigned tiles = 16, outstanding = 8;
  unsigned line = 64, sets = 64, ways = 4, hit = 1;
  unsigned bus_slot = 4;
  unsigned dram_banks = 8, dram_busy = 20, dram_latency = 60;
};

Settings read_settings(int argc, char **argv) {
  constexpr unsigned largest = 4096;
  Settings s;
  const std::map<std::string, unsigned *> fields{
      {"tiles", &s.tiles}, {"outstanding", &s.outstanding}, {"line", &s.line}, {"sets", &s.sets},
      {"ways", &s.ways}, {"hit", &s.hit}, {"bus_slot", &s.bus_slot},
      {"dram_banks", &s.dram_banks}, {"dram_busy", &s.dram_busy}, {"dram_latency", &s.dram_latency},
  };
  for (int i = 1; i < argc; i++) {
    const std::string argument = argv[i];
    const size_t equals = argument.find('=');
    auto field = fields.find(argument.substr(0, equals));
    if (equals == std::string::npos || field == fields.end()) {
      std::string names;
      for (const auto &[name, value] : fields) names += " " + name;
      throw std::runtime_error("'" + argument + "' is not KEY=VALUE with one of the keys" + names);
    }
    uint64_t value = weft::Words(std::string_view(argument).substr(equals + 1)).number();
    if (value < 1 || value > largest) throw std::runtime_error(field->first + " is from 1 to " + std::to_string(largest));
    *field->second = value;
  }
  // An atomic object must not straddle two lines.
  if (s.line < 8 || (s.line & (s.line - 1)) != 0) throw std::runtime_error("line is a power of two, and at least 8");
  return s;
}

sc_core::sc_time cycles(unsigned count) { return {static_cast<double>(count), sc_core::SC_NS}; }

constexpr weft::Range ram{0, uint64_t{1} << 40};
constexpr weft::Range crc_registers{ram.size, CrcUnit::size};

struct Platform : sc_core::sc_module {
  weft::Bridge bridge;
  std::vector<std::unique_ptr<Cache>> caches;
  Bus bus;
  Dram dram;
  CrcUnit crc;

  Platform(sc_core::sc_module_name name, const Settings &s)
      : sc_module(name),
        bridge("bridge", {s.tiles, s.outstanding, cycles(1), ram, s.line, {{"crc", crc_registers}}}),
        bus("bus", cycles(s.bus_slot)),
        dram("dram", {s.line, s.dram_banks, cycles(s.dram_busy), cycles(s.dram_latency)}),
        crc("crc", cycles(1)) {
    const Cache::Config config{s.line, s.sets, s.ways, cycles(s.hit), ram};
    for (auto &socket : bridge.sockets) {
      caches.push_back(std::make_unique<Cache>(sc_core::sc_gen_unique_name("cache"), config));
      socket.bind(caches.back()->tile);
      bus.add_cache(*caches.back());
    }
    bus.add_target(dram.socket, ram);
    bus.add_target(crc.socket, crc_registers);
  }

  void report() const {
    for (size_t tile = 0; tile < caches.size(); tile++) {
      const Cache::Counts &counts = caches[tile]->counts();
      if (counts.misses == 0) continue;
      std::cerr << "cache " << tile << ": " << counts.hits << " hits, " << counts.misses << " misses, "
                << counts.invalidations << " invalidations, " << counts.write_backs << " write-backs\n";
    }
    std::cerr << "platform: " << dram.accesses() << " DRAM accesses, " << bridge.refusals() << " actions told to wait\n";
  }
};

}  // namespace

int sc_main(int argc, char **argv) {
  Settings settings;
  try {
    settings = read_settings(argc, argv);
  } catch (const std::runtime_error &error) {
    std::cout << "error " << error.what() << std::endl;
    return EXIT_FAILURE;
  }
  sc_core::sc_report_handler::set_verbosity_level(sc_core::SC_LOW);  // hides the notice of sc_stop
  Platform platform("platform", settings);
  sc_core::sc_start();
  if (platform.bridge.failed()) return EXIT_FAILURE;
  platform.report();
  return EXIT_SUCCESS;
}
