package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

const (
	adviceHeader     = "this header does work that its condition is not about; move that to a line of its own"
	adviceCondition  = `this condition mixes "and" with "or" over more than three terms; name its parts`
	adviceAssignment = "this sets several things at once; give each a line"
)

// maxMixedTerms is how many terms a condition may have if it uses both && and ||.
const maxMixedTerms = 3

type problem struct {
	at     token.Pos
	advice string
}

// check returns the problems of a file, in the order of its text.
func check(file *ast.File) []problem {
	var problems []problem
	reportIf := func(isWrong bool, node ast.Node, advice string) {
		if isWrong {
			problems = append(problems, problem{at: node.Pos(), advice: advice})
		}
	}
	// A condition is judged whole, so its parts are not judged again.
	judged := map[ast.Node]bool{}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.IfStmt:
			reportIf(hasUnrelatedWork(node.Init, node.Cond), node, adviceHeader)
		case *ast.SwitchStmt:
			reportIf(hasUnrelatedWork(node.Init, subjectsOf(node)...), node, adviceHeader)
		case *ast.AssignStmt:
			reportIf(setsSeveralThings(node), node, adviceAssignment)
		case *ast.BinaryExpr:
			if !judged[node] {
				reportIf(isTangled(node, judged), node, adviceCondition)
			}
		}
	}
	return problems
}

// subjectsOf returns what a switch tests: its tag, or else its cases.
func subjectsOf(statement *ast.SwitchStmt) []ast.Expr {
	if statement.Tag != nil {
		return []ast.Expr{statement.Tag}
	}
	var cases []ast.Expr
	for _, clause := range statement.Body.List {
		cases = append(cases, clause.(*ast.CaseClause).List...)
	}
	return cases
}

// hasUnrelatedWork reports whether the statement in a header does more than declare
// variables, from one expression, for the conditions to test.
func hasUnrelatedWork(header ast.Stmt, conditions ...ast.Expr) bool {
	if header == nil {
		return false
	}
	declaration, isAssignment := header.(*ast.AssignStmt)
	if !isAssignment || declaration.Tok != token.DEFINE {
		return true
	}
	isTested := func(variable ast.Expr) bool {
		return slices.ContainsFunc(conditions, func(condition ast.Expr) bool {
			return mentions(condition, types.ExprString(variable))
		})
	}
	return !slices.ContainsFunc(declaration.Lhs, isTested)
}

func mentions(expression ast.Expr, name string) bool {
	for node := range ast.Preorder(expression) {
		if identifier, ok := node.(*ast.Ident); ok && identifier.Name == name {
			return true
		}
	}
	return false
}

// setsSeveralThings reports an assignment of several values, unless it only copies
// or swaps a pair, as in "from, to := old.Replicas, 0".
func setsSeveralThings(assignment *ast.AssignStmt) bool {
	if len(assignment.Rhs) == 2 {
		return slices.ContainsFunc(assignment.Rhs, doesWork)
	}
	return len(assignment.Rhs) > 2
}

// doesWork reports whether an expression is more than a name, a constant or an element.
func doesWork(expression ast.Expr) bool {
	for node := range ast.Preorder(expression) {
		switch node.(type) {
		case *ast.CallExpr, *ast.CompositeLit, *ast.FuncLit, *ast.BinaryExpr:
			return true
		}
	}
	return false
}

// isTangled reports whether a condition has too many terms for one that uses both
// && and ||. It marks each operator of the condition as judged.
func isTangled(condition ast.Expr, judged map[ast.Node]bool) bool {
	operators := map[token.Token]int{}
	var visit func(ast.Expr)
	visit = func(expression ast.Expr) {
		switch expression := ast.Unparen(expression).(type) {
		case *ast.UnaryExpr:
			visit(expression.X)
		case *ast.BinaryExpr:
			if expression.Op == token.LAND || expression.Op == token.LOR {
				judged[expression] = true
				operators[expression.Op]++
				visit(expression.X)
				visit(expression.Y)
			}
		}
	}
	visit(condition)
	terms := operators[token.LAND] + operators[token.LOR] + 1
	return len(operators) == 2 && terms > maxMixedTerms
}
