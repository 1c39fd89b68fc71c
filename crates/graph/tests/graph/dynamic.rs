use crate::fixture::check;

#[test]
fn ruby_reopened_classes_mixins_and_singletons() {
    check(
        r#"
//- lib/hive/bee.rb
module Hive
  module Flies
    def land; end
  end
  class Bee
    include Flies
    attr_reader :queen
    def initialize
      @queen = Queen.new # ->> Hive.Queen
    end
    def self.work = new.work # ->> Hive.Bee, Hive.Bee.work#2
    def work
      land # ->> Hive.Flies.land
      rest # ->> Hive.Bee.rest
    end
  end
end
//- lib/hive/queen.rb
module Hive
  class Queen
    def lay; end
  end
  class Bee
    def rest; end
  end
end
//- spec/bee_spec.rb
it "works" do |other|
  bee = Hive::Bee.new # ->> bee.rb::Hive.Bee
  bee.queen.lay # ->> Hive.Bee.queen, Hive.Queen.lay
  Hive::Bee.work # ->> Hive.Bee.work
  other.lay # ->> ?Hive.Queen.lay
  File.rest # ->>
end
"#,
    );
}

#[test]
fn php_namespaces_traits_and_typed_fields() {
    check(
        r#"
//- src/Ink.php
<?php
namespace Press\Parts;
trait Dries { public function dry(): static { return $this; } }
class Ink {
  use Dries;
  public static function mix(): self { return new self(); } // ->> Ink
  public function count() {}
}
function wipe() {}
//- src/Roller.php
<?php
namespace Press;
use Press\Parts\Ink as Colour;
use function Press\Parts\wipe;
class Roller {
  private $spare;
  public function __construct(private Colour $ink) { $this->spare = Colour::mix(); } // ->> Ink.mix
  public function roll($other, \ArrayObject $all) {
    $this->ink->dry()->count(); // ->> Dries.dry, Ink.count
    $this->spare->count(); // ->> Ink.count
    wipe(); // ->> wipe
    count($all); // ->>
    $all->count(); // ->>
    $other->count(); // ->> ?Ink.count
  }
}
"#,
    );
}

#[test]
fn bash_functions_are_sure_where_they_are_sourced() {
    check(
        r#"
//- lib/log.sh
say() { echo "$1"; }
//- lib/other.sh
say() { :; }
shout() { :; }
//- run.sh
source "$(dirname "$0")/lib/log.sh"
main() {
  word=$(say hello) # ->> log.sh::say
  shout # ->> ?shout
}
main "$@" # ->> main
"#,
    );
}
