use crate::fixture::check;

#[test]
fn labels_extensions_and_optionals() {
    check(
        r#"
//- Sources/Boat.swift
protocol Floats { func bob() }
struct Boat {
  var tender: Boat?
  init(length: Int) {}
  func sail(to port: String) {}
  func sail(from port: String) {}
}
//- Sources/Trip.swift
extension Floats { func drift() { bob() } } // ->> Floats.bob
extension Boat: Floats {
  func bob() { sail(to: "a") } // ->> Boat.sail
}
func trip(fleet: [Boat]) {
  let boat = Boat(length: 3) // ->> Boat, Boat.Boat
  boat.sail(from: "b") // ->> Boat.sail#2
  guard let tender = boat.tender else { return }
  tender.drift() // ->> Floats.drift
  fleet.forEach { $0.bob() } // ->> Boat.bob
}
"#,
    );
}
