use tenet_graph::EdgeKind;

use crate::fixture::{check, check_kind};

#[test]
fn java_packages_overloads_and_inherited_members() {
    check(
        r#"
//- src/farm/Animal.java
package farm;
public abstract class Animal {
  int feed;
  public Animal() {}
  public Animal(String name) { this(); } // ->> Animal, Animal.Animal
  public void feed() {}
  public void feed(String what) {}
  public static Animal stray() { return null; }
}
//- src/farm/Goat.java
package farm;
public class Goat extends Animal {
  public void feed(int grams) { feed(); } // ->> Animal.feed
  @Override public void feed(String what) { super.feed(what); } // ->> Animal.feed#2
  public int size() { return 0; }
}
//- src/zoo/Goat.java
package zoo;
public class Goat { public void feed() {} }
//- src/app/Main.java
package app;
import static farm.Animal.stray;
import farm.*;
import java.util.List;
import lib.Cart;
class Main {
  void run(List<Goat> herd, Cart cart) {
    var goat = new Goat(); // ->> farm/Goat.java::Goat
    goat.feed(3); // ->> farm/Goat.java::Goat.feed
    goat.feed("hay"); // ->> Goat.feed#2
    stray().feed(); // ->> Animal.stray, Animal.feed
    herd.size(); // ->>
    cart.size(); // ->>
    herd.get(0).size(); // ->> Goat.size
    herd.forEach(each -> each.size()); // ->> Goat.size
    cart.load(goat).size(); // ->> ?Goat.size
    new zoo.Goat().feed(); // ->> zoo/Goat.java::Goat, zoo/Goat.java::Goat.feed
    goat.feed(cart.next(goat)); // ->> ?farm/Goat.java::Goat.feed, ?Goat.feed#2
  }
}
"#,
    );
}

#[test]
fn an_override_takes_the_same_types() {
    check_kind(
        EdgeKind::Overrides,
        r#"
//- Pen.java
interface Pen { void add(int count); void add(String name); }
class Fold implements Pen {
  public void add(String name) {} // ->> Pen.add#2
  public void add(Pen other) {} // ->>
}
"#,
    );
}

#[test]
fn kotlin_companions_extensions_and_java() {
    check(
        r#"
//- Stone.java
package mill;
public class Stone { public void turn() {} }
//- Mill.kt
package mill
class Mill(val stone: Stone) {
  fun grind(fine: Boolean = true) = stone
  companion object {
    fun build(): Mill = Mill(Stone()) // ->> Mill, Stone
  }
}
fun Mill.stop() {
  grind() // ->> Mill.grind
}
//- Main.kt
package app
import mill.Mill as Works
import mill.stop
fun main(all: List<Works>) {
  val works = Works.build() // ->> Mill.build
  works.grind(fine = false).turn() // ->> Mill.grind, Stone.turn
  works.stop() // ->> Mill.stop
  all.forEach { it.stone.turn() } // ->> Stone.turn
  works.apply { grind() } // ->> ?Mill.grind
}
"#,
    );
}

#[test]
fn scala_objects_traits_and_imports() {
    check(
        r#"
//- Oven.scala
package bakery
trait Warm { def heat(by: Int): Unit = () }
case class Oven(size: Int) extends Warm {
  def door: Oven = this
  def bake(time: Int)(after: Int): Unit = heat(time) // ->> Warm.heat
}
object Oven { def small(): Oven = new Oven(1) } // ->> Oven
//- Main.scala
package shop
import bakery.{Oven => Stove}
object Main {
  def run(): Unit = {
    val stove = Stove.small() // ->> Oven#2.small
    stove.door.bake(1)(2) // ->> Oven.door, Oven.bake
    stove heat 2 // ->> Warm.heat
    Stove(2).heat(1) // ->> Oven, Warm.heat
  }
}
"#,
    );
}

#[test]
fn a_base_that_leads_nowhere_leaves_calls_possible() {
    check(
        r#"
//- a/Barn.java
package a;
public class Barn { public void sweep() {} }
//- b/Shed.java
package b;
class Shed extends Barn {
  void tidy() { this.sweep(); } // ->> ?Barn.sweep
}
"#,
    );
}
