package test

import (
	"strings"
	"testing"

	"accgo/internal/ir"
)

// TestRecipesInTeams covers the places where a GPU has short cuts of its own. As in recipes_test.go, the variables
// named own_* get recipes that are not plain, and the sections of those named even_* a stride of 2.
func TestRecipesInTeams(t *testing.T) {
	t.Parallel()
	runEdited(t, "edited/teams.c", func(module *ir.Module) {
		for _, function := range module.Functions {
			for _, private := range ir.All[*ir.Private](function.Body) {
				switch {
				case strings.HasPrefix(private.Name, "own_"):
					private.Recipe = markingRecipe(module, private.Recipe)
				case strings.HasPrefix(private.Name, "even_"):
					private.Bounds[0].(*ir.Bounds).Stride = ir.Index(2)
				}
			}
		}
	})
}
