use tenet_graph::EdgeKind;

use crate::fixture::{check, check_kind};

#[test]
fn packages_embedding_and_interfaces() {
    check(
        r#"
//- go.mod
module example.com/mill // the mill
//- stone/a.go
package grind
type Grinder interface{ Grind() }
type Stone struct{}
func New() (*Stone, error) { return nil, nil }
//- stone/b.go
package grind
func (s *Stone) Grind() { New() } // ->> New
//- main.go
package main
import (
	"errors"
	"example.com/mill/stone"
)
type Mill struct {
	*grind.Stone
	spares map[string][]grind.Stone
}
func First[T any](all []T) T { return all[0] }
func run(m Mill, g grind.Grinder, v any) {
	errors.New("x") // ->>
	s, _ := grind.New() // ->> New
	s.Grind() // ->> Stone.Grind
	m.Grind() // ->> Stone.Grind
	g.Grind() // ->> Grinder.Grind
	for _, all := range m.spares {
		First(all).Grind() // ->> First, Stone.Grind
	}
	switch v := v.(type) {
	case *Mill:
		v.Grind() // ->> Stone.Grind
	}
}
"#,
    );
}

#[test]
fn a_type_implements_the_interfaces_whose_methods_it_has() {
    check_kind(
        EdgeKind::Implements,
        "
//- a.go
package p
type Grinder interface { Grind(g Grain) error; Stop() }
type Grain struct{}
type Stone struct{} // ->> Grinder
func (Stone) Grind(Grain) error { return nil }
func (Stone) Stop() {}
type Other struct{} // ->>
func (Other) Grind(Stone) error { return nil }
func (Other) Stop() {}
//- b.go
package p
type Mill struct{ Stone } // ->> Grinder
",
    );
}

#[test]
fn of_build_variants_the_one_for_linux_is_sure() {
    check(
        "
//- open_windows.go
package p
func open() {}
//- legacy.go
//go:build !go1.21

package p
func open() {}
//- open.go
package p
func open() {}
//- run.go
package p
func run() { open() } // ->> open.go::open, ?legacy.go::open, ?open_windows.go::open
",
    );
}
