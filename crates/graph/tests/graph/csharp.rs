use crate::fixture::check;

#[test]
fn partial_classes_extensions_and_global_usings() {
    check(
        r#"
//- Lib/Till.cs
namespace Shop.Money;
public partial class Till {
  public Till Spare { get; set; }
  public void Open() => Count(); // ->> Till.Count
}
//- Lib/Till.Count.cs
namespace Shop.Money {
  public partial class Till { public int Count() => 0; }
  public static class Extras { public static Till Lock(this Till till, int code = 0) => till; }
}
//- App/Usings.cs
global using Shop.Money;
//- App/Main.cs
using System.Collections.Generic;
namespace App;
class Main {
  async void Run(List<Till> all, Task<Till> later) {
    var till = new Till(); // ->> Lib/Till.cs::Till
    till?.Spare.Lock().Count(); // ->> Extras.Lock, Till.Count
    Extras.Lock(till, 1); // ->> Extras.Lock
    all.Count(); // ->>
    foreach (var each in all) each.Open(); // ->> Till.Open
    (await later).Open(); // ->> Till.Open
  }
}
"#,
    );
}
