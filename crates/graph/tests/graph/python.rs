use tenet_graph::EdgeKind;

use crate::fixture::{check, check_kind};

#[test]
fn imports_aliases_and_reexports() {
    check(
        "
//- src/orchard/__init__.py
from . import press
from .press import squeeze as crush
from .trees import *
//- src/orchard/press.py
def squeeze(): pass
//- src/orchard/trees.py
import orchard
def prune(): orchard.press.squeeze()  # ->> squeeze
//- tests/test_juice.py
import json, orchard.press as mill
from orchard import crush, prune
from requests import squeeze
again = crush
mill.squeeze()  # ->> squeeze
crush()  # ->> squeeze
again()  # ->> squeeze
prune()  # ->> prune
squeeze()  # ->>
json.prune()  # ->>
",
    );
}

#[test]
fn a_parameter_or_a_class_body_hides_a_name_only_where_python_does() {
    check(
        "
//- a.py
def run(): pass
def given(run): run()  # ->>
class Job:
    def run(self): pass
    def start(self):
        run()  # ->> run
        self.run()  # ->> Job.run
def outer():
    def inner(): later()  # ->> outer.later
    def later(): pass
",
    );
}

#[test]
fn receivers_come_from_annotations_constructors_fields_and_returns() {
    check(
        "
//- a.py
from typing import Optional
class Truck:
    def load(self): return self
    @property
    def trailer(self) -> 'Barge': ...
class Barge:
    def __init__(self, truck: Optional[Truck]):
        self.truck = truck
        self.spare = None
    def load(self):
        self.truck.load()  # ->> Truck.load
        self.spare.trailer.load()  # ->> Barge.load
    def hire(self): self.spare = make()
def make(): return Truck()
def use(fleet: dict[str, list[Truck]], any):
    make().load().trailer.hire()  # ->> make, Truck.load, Barge.hire
    for name, trucks in fleet.items():
        [truck.load() for truck in trucks]  # ->> Truck.load
    any.load()  # ->> ?Truck.load, ?Barge.load
    if isinstance(any, Barge):
        any.load()  # ->> Barge.load
    any = make()
    any.load()  # ->> Truck.load
    open('f').load()  # ->>
",
    );
}

#[test]
fn inheritance_follows_pythons_order() {
    check(
        "
//- a.py
import unittest
from typing import Generic, TypeVar
T = TypeVar('T')
class Base:
    def save(self): pass
    @classmethod
    def make(cls): return cls()
class Left(Base): pass
class Right(Base):
    def save(self): super().save()  # ->> Base.save
class Both(Left, Right): pass
Both.make().save()  # ->> Base.make, Right.save
class Box(Generic[T]):
    def get(self) -> T: ...
class Rights(Box[Right]): pass
def use(box: Rights): box.get().save()  # ->> Box.get, Right.save
class Case(unittest.TestCase):
    def test(self): self.save()  # ->>
",
    );
}

#[test]
fn decorators_and_context_managers() {
    check(
        "
//- a.py
from contextlib import contextmanager
class Lock:
    def __enter__(self): return self
    def free(self): pass
@contextmanager
def held(): yield Lock()
def logged(function): return function
@logged  # ->> logged
def use():
    with Lock() as one, held() as two:
        one.free()  # ->> Lock.free
        two.free()  # ->> Lock.free
",
    );
}

#[test]
fn cycles_of_imports_and_bases_end() {
    check(
        "
//- a.py
from b import *
from b import f, B
class A(B): pass
def g(): return g().x
f()  # ->>
//- b.py
from a import *
from a import f, A
class B(A):
    def m(self): self.m()  # ->> B.m
",
    );
}

#[test]
fn a_function_passed_as_a_value_is_a_reference() {
    check_kind(
        EdgeKind::Reference,
        "//- a.py\ndef key(x): pass\ndef use(items):\n    sorted(items, key=key)  # ->> key\n",
    );
}

#[test]
fn fixtures_and_enum_members_have_types() {
    check(
        "
//- conftest.py
import enum, pytest
class Tide(enum.Enum):
    LOW = 1
    def turn(self): pass
class Other:
    def turn(self): pass
@pytest.fixture
def tide(): yield Tide.LOW
//- tests/test_dock.py
def test_turn(tide): tide.turn()  # ->> Tide.turn
",
    );
}

#[test]
fn a_method_overrides_and_a_test_tests() {
    let project = "//- a.py\nclass A:\n    def f(self): pass\nclass B(A): pass\nclass C(B):\n    def f(self): pass  # ->> A.f\n";
    check_kind(EdgeKind::Overrides, project);
    let project = "//- a.py\ndef f(): pass\n//- test_a.py\nfrom a import f\ndef aid(): f()  # ->>\ndef test_f(): f(aid())  # ->> f\n";
    check_kind(EdgeKind::Tests, project);
}
