use crate::fixture::check;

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
