package litmus

import (
	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// file is a test from its initial state on.
type file struct {
	Initial   []*initial   `parser:"'{' (@@ | ';')* '}'"`
	Threads   []*thread    `parser:"@@+"`
	Locations []*place     `parser:"('locations' '[' (@@ | ';')* ']')?"`
	Filter    *implication `parser:"('filter' @@)?"`
	Condition *condition   `parser:"(@@ ';'?)?"`
}

type initial struct {
	Type   *typeName  `parser:"@@?"`
	Place  *place     `parser:"@@"`
	Values []*literal `parser:"('=' ('{' @@ (',' @@)* '}' | @@))?"`
}

// typeName takes the stars of a pointer too.
type typeName struct {
	Pos   lexer.Position
	Words []string `parser:"(@Type | '_Atomic' ('(' @Type+ '*'* ')')?)+ ('*' (Type | '_Atomic')*)*"`
}

// place is a register of a thread, or a location.
type place struct {
	Pos      lexer.Position
	Thread   string   `parser:"( @(Number | Thread) ':'"`
	Register string   `parser:"  @Name"`
	Location *element `parser:"| '[' @@ ']' | '*'? @@ )"`
}

// element is a location, or one in an array. Where an array is declared, the index is its length.
type element struct {
	Name  string `parser:"@Name"`
	Index string `parser:"('[' @Number ']')?"`
}

// literal is a number, or the address of a location.
type literal struct {
	Pos     lexer.Position
	Number  string   `parser:"  @('-'? Number)"`
	Address *element `parser:"| '&'? @@"`
}

type thread struct {
	Pos    lexer.Position
	Name   string       `parser:"'void'? @Thread"`
	Params []*param     `parser:"'(' ('void' | @@ (',' @@)*)? ')'"`
	Body   []*statement `parser:"'{' @@* '}'"`
}

type param struct {
	Type *typeName `parser:"@@"`
	Name string    `parser:"@Name ('[' Number? ']')?"`
}

type statement struct {
	Pos         lexer.Position
	If          *guarded      `parser:"  'if' @@"`
	Else        *statement    `parser:"  ('else' @@)?"`
	While       *guarded      `parser:"| 'while' @@"`
	Do          *trailingTest `parser:"| 'do' @@"`
	For         *counted      `parser:"| 'for' @@"`
	Jump        string        `parser:"| @('break' | 'continue') ';'"`
	Block       []*statement  `parser:"| '{' @@* '}'"`
	Declaration *declaration  `parser:"| @@ ';'"`
	Expression  *expression   `parser:"| @@ ';' | ';'"`
}

type guarded struct {
	Test *expression `parser:"'(' @@ ')'"`
	Body *statement  `parser:"@@"`
}

type trailingTest struct {
	Body *statement  `parser:"@@"`
	Test *expression `parser:"'while' '(' @@ ')' ';'"`
}

type counted struct {
	First *statement    `parser:"'(' @@"`
	Test  *expression   `parser:"@@? ';'"`
	Steps []*expression `parser:"(@@ (',' @@)*)? ')'"`
	Body  *statement    `parser:"@@"`
}

type declaration struct {
	Type      *typeName     `parser:"@@"`
	Registers []*declarator `parser:"@@ (',' @@)*"`
}

type declarator struct {
	Pos   lexer.Position
	Name  string      `parser:"'*'* @Name"`
	Value *expression `parser:"('=' @@)?"`
}

// expression lists its binary operators without regard to their precedence.
type expression struct {
	First    *operand     `parser:"@@"`
	Rest     []*operation `parser:"@@*"`
	Update   string       `parser:"( (@Update | '=')"`
	Assigned *expression  `parser:"  @@"`
	Then     *expression  `parser:"| '?' @@"`
	Else     *expression  `parser:"  ':' @@ )?"`
}

type operation struct {
	Pos      lexer.Position
	Operator string   `parser:"@(Binary | '*' | '-' | '&')"`
	Right    *operand `parser:"@@"`
}

type operand struct {
	Pos      lexer.Position
	Prefixes []*prefix     `parser:"@@*"`
	Number   string        `parser:"( @Number"`
	Inner    *expression   `parser:"| '(' @@ ')'"`
	Name     string        `parser:"| @Name"`
	IsCall   bool          `parser:"  (@'('"`
	Args     []*expression `parser:"  (@@ (',' @@)*)? ')')? )"`
	Index    *expression   `parser:"('[' @@ ']')?"`
	Step     string        `parser:"@('++' | '--')?"`
}

type prefix struct {
	Operator string    `parser:"  @('*' | '-' | '&' | '!' | '~' | '++' | '--')"`
	Cast     *typeName `parser:"| '(' @@ ')'"`
}

type condition struct {
	Quantifier  string       `parser:"@('~'? 'exists' | 'forall')"`
	Proposition *implication `parser:"@@"`
}

type implication struct {
	Any  []*conjunction `parser:"@@ (Or @@)*"`
	Then *implication   `parser:"('=>' @@)?"`
}

type conjunction struct {
	All []*atom `parser:"@@ (And @@)*"`
}

type atom struct {
	Nots     []string     `parser:"@('~' | 'not')*"`
	Constant string       `parser:"( @('true' | 'false')"`
	Inner    *implication `parser:"| '(' @@ ')'"`
	Place    *place       `parser:"| @@"`
	Relation string       `parser:"  @('=' | '==' | '!=' | '<>')"`
	Value    *literal     `parser:"  @@ )"`
}

var tokens = []lexer.SimpleRule{
	{Name: "space", Pattern: `\s+`},
	{Name: "Type", Pattern: `(?:int|long|short|char|(?:un)?signed|volatile|const|(?:atomic_)?u?int\w+_t|atomic_(?:u?int|u?l?long|bool|flag))\b`},
	{Name: "Thread", Pattern: `P\d+\b`},
	{Name: "Name", Pattern: `[A-Za-z_]\w*`},
	{Name: "Number", Pattern: `\d\w*`},
	{Name: "And", Pattern: `/\\`},
	{Name: "Or", Pattern: `\\/`},
	{Name: "Update", Pattern: `(?:<<|>>|[-+*/%&|^])=`},
	{Name: "Step", Pattern: `\+\+|--`},
	{Name: "Binary", Pattern: `&&|\|\||<<|>>|<>|[=!<>]=|[+/%|^<>]`},
	{Name: "Mark", Pattern: `=>|[-*&!~=?:;,(){}\[\]]`},
}

func newParser() *participle.Parser[file] {
	return participle.MustBuild[file](participle.Lexer(lexer.MustSimple(tokens)))
}
