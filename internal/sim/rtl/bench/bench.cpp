// Drives weft_bench on behalf of weft, which is at the other end of standard input and
// output. protocol.go describes the messages.

#include <poll.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <unordered_map>
#include <vector>

#include "Vweft_bench.h"
#include "Vweft_bench__Dpi.h"

namespace {

enum Command : uint64_t { kBeginLoad, kFinishLoad, kSelect, kLaunch };
enum Message : uint64_t { kLoaded, kNeedsPage, kNeedsFunction, kNeedsLateness, kWrotePage, kRefusedAccess, kEnded };

constexpr uint64_t kPageBytes = 4096;
constexpr uint64_t kCyclesPerPoll = 64;

// The end of the input is weft's way to say that it is done, or gone.
void receive(void* into, size_t size) {
    std::fflush(stdout);
    if (std::fread(into, 1, size, stdin) != size) std::exit(0);
}

uint64_t receive() {
    uint64_t word;
    receive(&word, sizeof word);
    return word;
}

void send(std::initializer_list<uint64_t> words) { std::fwrite(words.begin(), sizeof(uint64_t), words.size(), stdout); }

// Weft sends nothing unasked during a launch, so any event is the pipe's end.
void exitIfAbandoned() {
    pollfd input{0, POLLIN, 0};
    if (poll(&input, 1, 0) > 0) std::exit(0);
}

struct Page {
    uint64_t start, length;  // of the part that the program may access
    bool writable;
    bool written;
    std::array<uint8_t, kPageBytes> bytes;
};

struct Access {
    uint64_t port, slot, address, size, writes;
};

// The pages that one launch has touched.
class Memory {
public:
    std::optional<Access> refused;  // the first

    // Returns null for a byte that the program may not access like this.
    uint8_t* find(uint64_t address, bool writes) {
        Page& page = fetch(address - address % kPageBytes);
        const uint64_t offset = address % kPageBytes - page.start;
        if (offset >= page.length || (writes && !page.writable)) return nullptr;
        page.written |= writes;
        return &page.bytes[offset];
    }

    void sendWrittenPages() const {
        for (const auto& [base, page] : pages_) {
            if (!page.written) continue;
            send({kWrotePage, base + page.start, page.length});
            std::fwrite(page.bytes.data(), 1, page.length, stdout);
        }
    }

private:
    Page& fetch(uint64_t base) {
        const auto [entry, isNew] = pages_.try_emplace(base);
        Page& page = entry->second;
        if (isNew) {
            send({kNeedsPage, base});
            page.start = receive();
            page.length = receive();
            page.writable = receive();
            receive(page.bytes.data(), page.length);
        }
        return page;
    }

    std::unordered_map<uint64_t, Page> pages_;
};

// Empty between launches. The design starts in a random state, and may ask for anything
// until its first reset.
std::optional<Memory> memory;

// The stream that the configuration port is being given, in every cycle until it has all of it.
class Load {
public:
    std::vector<uint8_t> stream;
    uint64_t length = 0;  // in bits
    uint64_t cycles = 0;  // so far

    bool isUnderWay(const Vweft_bench& bench) const { return length > 0 && (sent_ < length || !bench.config_ready); }

    void offerWord(Vweft_bench& bench) {
        bench.config_length = 0;
        if (!isUnderWay(bench)) return;
        cycles++;
        bench.config_word = {};
        bench.config_length = std::min<uint64_t>(bench.config_bits, length - sent_);
        for (uint64_t bit = 0; bit < bench.config_length; bit++) {
            const uint32_t value = stream[(sent_ + bit) / 8] >> (sent_ + bit) % 8 & 1;
            bench.config_word[bit / 32] |= value << bit % 32;
        }
        if (bench.config_ready) sent_ += bench.config_length;
    }

private:
    uint64_t sent_ = 0;
} load;

void tick(Vweft_bench& bench) {
    load.offerWord(bench);
    bench.clock = 0;
    bench.eval();
    bench.clock = 1;
    bench.eval();
}

void pulse(Vweft_bench& bench, CData& signal) {
    signal = 1;
    tick(bench);
    signal = 0;
}

void beginLoad(Vweft_bench& bench) {
    load = Load{};
    bench.chosen_context = receive();
    pulse(bench, bench.clears);
    load.length = receive();
    load.stream.resize((load.length + 7) / 8);
    receive(load.stream.data(), load.stream.size());
}

void finishLoad(Vweft_bench& bench) {
    while (load.isUnderWay(bench)) tick(bench);
    send({kLoaded, load.cycles});
}

void selectContext(Vweft_bench& bench) {
    bench.chosen_context = receive();
    pulse(bench, bench.selects);
}

void launch(Vweft_bench& bench) {
    const uint64_t limit = receive(), results = receive(), parameters = receive();
    for (bench.index = 0; bench.index < parameters; bench.index++) {
        bench.parameter_word = receive();
        pulse(bench, bench.writes_parameter);
    }

    memory.emplace();
    pulse(bench, bench.start);
    for (uint64_t cycle = 1; bench.running && bench.cycles <= limit && !memory->refused; cycle++) {
        tick(bench);
        if (cycle % kCyclesPerPoll == 0) exitIfAbandoned();
    }
    if (const auto& access = memory->refused) {
        send({kRefusedAccess, access->port, access->slot, access->address, access->size, access->writes});
    }
    memory->sendWrittenPages();
    memory.reset();

    send({kEnded, bench.cycles, bench.firings, bench.fault, bench.node, bench.slot});
    for (bench.index = 0; bench.index < results; bench.index++) {
        bench.eval();
        send({bench.readout});
    }
}

}  // namespace

unsigned char weft_read_byte(unsigned long long address) {
    const uint8_t* byte = memory ? memory->find(address, false) : nullptr;
    return byte ? *byte : 0;
}

void weft_write_byte(unsigned long long address, unsigned char value) {
    if (uint8_t* byte = memory ? memory->find(address, true) : nullptr) *byte = value;
}

void weft_check_access(unsigned port, unsigned slot, unsigned long long address, unsigned size, svBit writes) {
    if (!memory || memory->refused) return;
    if (!memory->find(address, writes) || !memory->find(address + size - 1, writes)) {
        memory->refused = Access{port, slot, address, size, writes};
    }
}

unsigned weft_lateness(unsigned port, unsigned slot, unsigned long long cycle, unsigned long long address) {
    if (!memory) return 0;
    send({kNeedsLateness, port, slot, cycle, address});
    return receive();
}

// The C library may differ from weft's own functions in the last bit.
extern "C" double weft_elementary(unsigned char op, double x, double y) {
    double result = 0;
    if (memory) {
        const double operands[] = {x, y};
        send({kNeedsFunction, op});
        std::fwrite(operands, 1, sizeof operands, stdout);
        receive(&result, sizeof result);
    }
    return result;
}

int main() {
    // A register that needs a reset and lacks one should show.
    constexpr int kRandomValues = 2;
    VerilatedContext context;
    context.randReset(kRandomValues);
    context.randSeed(1);
    Vweft_bench bench{&context};
    bench.clears = bench.selects = bench.writes_parameter = bench.start = 0;
    pulse(bench, bench.reset);
    for (;;) {
        switch (receive()) {
            case kBeginLoad: beginLoad(bench); break;
            case kFinishLoad: finishLoad(bench); break;
            case kSelect: selectContext(bench); break;
            default: launch(bench);
        }
    }
}
