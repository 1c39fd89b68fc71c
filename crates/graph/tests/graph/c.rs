use tenet_graph::EdgeKind;

use crate::fixture::{check, check_kind};

#[test]
fn prototypes_lead_to_definitions_and_static_stays_in_its_file() {
    check(
        r#"
//- include/pump/pump.h
#define TWICE(x) (prime(x) + prime(x)) // ->> pump.c::prime
struct pump { int (*start)(void); };
PUMP_API int prime(int litres);
//- src/pump.c
#include <pump/pump.h>
static void vent(void) {}
int prime(int litres) { vent(); return 0; } // ->> pump.c::vent
int drain(void) { return 0; }
//- compat/string.c
int strlen(const char *text) { return 0; }
//- src/main.c
#include <string.h>
#include "pump/pump.h"
static void vent(void);
int main(struct pump *pump) {
  prime(1); // ->> pump.c::prime
  TWICE(2); // ->> TWICE
  vent(); // ->> main.c::vent
  pump->start(); // ->> pump.start
  strlen("a"); // ->> ?strlen
  drain(); // ->> ?drain
}
static void vent(void) {}
"#,
    );
}

#[test]
fn cpp_methods_out_of_line_and_through_pointers() {
    check(
        r#"
//- gear.h
namespace clock {
class CLOCK_API Gear {
 public:
  Gear(int teeth);
  void Turn(int by = 1);
  void Turn(const Gear& other);
  virtual int size() const = 0;
 private:
  int teeth_ GUARDED_BY(lock_);
};
namespace detail { void Oil(); }
}
//- gear.cc
#include "gear.h"
namespace clock {
Gear::Gear(int teeth) : teeth_(teeth) {}
void Gear::Turn(int by) { detail::Oil(); } // ->> gear.cc::detail.Oil
void Gear::Turn(const Gear& other) { Turn(size()); } // ->> gear.cc::Gear.Turn, Gear.size
void detail::Oil() {}
}
//- main.cc
#include "gear.h"
using namespace clock;
void Run(std::unique_ptr<Gear> held, std::vector<Gear*> all) {
  Gear gear(3); // ->> Gear, gear.cc::Gear.Gear
  held->Turn(); // ->> gear.cc::Gear.Turn
  all[0]->Turn(gear); // ->> gear.cc::Gear.Turn#2
  all.size(); // ->>
}
"#,
    );
}

#[test]
fn an_include_is_found_under_a_search_folder() {
    check_kind(
        EdgeKind::Import,
        r#"
//- include/net/port.h
//- include/net/string.h
//- tools/include/net/port.h
//- src/a.c
#include <net/port.h> // ->> include/net/port.h
#include <string.h> // ->>
"#,
    );
}

#[test]
fn a_name_that_is_a_function_or_a_macro_by_build_is_sure_of_neither() {
    check(
        r#"
//- a.c
#ifdef TRACE
void note(int code) {}
#else
#define note(code)
#endif
void run(void) { note(1); } // ->> ?note, ?note#2
"#,
    );
}
