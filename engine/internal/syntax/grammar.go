package syntax

import "github.com/alecthomas/participle/v2/lexer"

// The grammar never backtracks, so parsing takes linear time. To that end it
// does not tell atoms from calls, nor bracketed formulas from bracketed
// expressions, and leaves operators in flat lists; terms.go sorts all that out.

type statement struct {
	Relation  *relationSyntax  `parser:"  '.decl' @@"`
	Type      *typeSyntax      `parser:"| '.type' @@"`
	OldType   *oldTypeSyntax   `parser:"| @@"`
	Directive *directiveSyntax `parser:"| @@"`
	Plans     []planSyntax     `parser:"| '.plan' (@@ ','?)+"`
	Pragma    bool             `parser:"| @'.pragma' String String?"`
	Query     bool             `parser:"| @'.query' Ident ('(' (~')')* ')')? '.'?"`
	// What a component holds are the statements up to its closing brace.
	Component []componentUseSyntax `parser:"| '.comp' @@ ((':' | ',') @@)* '{'"`
	Closing   *lexer.Token         `parser:"| @'}'"`
	Instance  *instanceSyntax      `parser:"| '.init' @@"`
	Override  *identifier          `parser:"| '.override' @@"`
	Clause    *clauseSyntax        `parser:"| @@"`
}

type planSyntax struct {
	Pos     lexer.Position
	Version int   `parser:"@Integer ':'"`
	Order   []int `parser:"'(' (@Integer ','?)* ')'"`
}

type componentUseSyntax struct {
	Name      identifier   `parser:"@@"`
	Arguments []identifier `parser:"('<' @@ (',' @@)* '>')?"`
}

type instanceSyntax struct {
	Name identifier         `parser:"@@ '='"`
	Use  componentUseSyntax `parser:"@@"`
}

type identifier struct {
	Pos  lexer.Position
	Text string `parser:"@(Ident | Fold)"`
}

type relationSyntax struct {
	Names      []identifier      `parser:"@@ (',' @@)*"`
	Columns    []attributeSyntax `parser:"'(' (@@ (',' @@)*)? ')'"`
	Qualifiers []identifier      `parser:"((?! Ident '(') @@)*"`
	Domains    []domainSyntax    `parser:"(Choice @@ (',' @@)*)?"`
}

type domainSyntax struct {
	Columns []identifier `parser:"@@ | '(' @@ (',' @@)* ')'"`
}

type attributeSyntax struct {
	Name    identifier `parser:"@@ ':'"`
	Type    identifier `parser:"@@"`
	Arity   string     `parser:"('/' @Integer"`
	Storage string     `parser:"  @('side' | 'inline')?)?"`
}

type typeSyntax struct {
	Name     identifier        `parser:"@@"`
	Parent   *identifier       `parser:"( '<:' @@"`
	IsRecord bool              `parser:"| '=' ( @'['"`
	Fields   []attributeSyntax `parser:"        (@@ (',' @@)*)? ']'"`
	Members  []memberSyntax    `parser:"      | @@ ('|' @@)* ))?"`
}

// memberSyntax is a member of a union or a branch of an algebraic type.
type memberSyntax struct {
	Name     identifier        `parser:"@@"`
	IsBranch bool              `parser:"(@'{'"`
	Fields   []attributeSyntax `parser:" (@@ (',' @@)*)? '}')?"`
}

// oldTypeSyntax is how Souffle 1 declares a subtype, as is a .type with only a name.
type oldTypeSyntax struct {
	Directive string     `parser:"@('.number_type' | '.symbol_type')"`
	Name      identifier `parser:"@@"`
}

type directiveSyntax struct {
	Kind       string            `parser:"@('.input' | '.output' | '.printsize' | '.limitsize')"`
	Names      []identifier      `parser:"@@ (',' @@)*"`
	Parameters []parameterSyntax `parser:"('(' (@@ (',' @@)*)? ')')?"`
}

type parameterSyntax struct {
	Key   identifier  `parser:"@@ '='"`
	Value lexer.Token `parser:"@(String | Ident | Integer)"`
}

type clauseSyntax struct {
	Heads    []*atomSyntax `parser:"@@ (',' @@)*"`
	Dominant *atomSyntax   `parser:"('<=' @@)?"`
	Body     *bodySyntax   `parser:"(':-' @@)? '.'"`
}

type atomSyntax struct {
	Pos  lexer.Position
	Name string        `parser:"@Ident"`
	Args []*expression `parser:"'(' (@@ (',' @@)*)? ')'"`
}

type bodySyntax struct {
	Alternatives []*conjunction `parser:"@@ (';' @@)*"`
}

type conjunction struct {
	Literals []*literal `parser:"@@ (',' @@)*"`
}

type literal struct {
	Pos       lexer.Position
	Negations []string    `parser:"@'!'*"`
	Left      *expression `parser:"@@"`
	Operator  lexer.Token `parser:"(@('=' | '!=' | '<' | '<=' | '>' | '>=')"`
	Right     *expression `parser:" @@)?"`
}

type expression struct {
	First *operand `parser:"@@"`
	Rest  []*infix `parser:"@@*"`
}

type infix struct {
	Pos      lexer.Position
	Operator string   `parser:"@('+' | '-' | '*' | '/' | '%' | '^' | 'band' | 'bor' | 'bxor' | 'bshl' | 'bshr' | 'bshru' | 'land' | 'lor' | 'lxor')"`
	Operand  *operand `parser:"@@"`
}

type operand struct {
	Pos       lexer.Position
	Prefixes  []string         `parser:"@('-' | 'bnot' | 'lnot')*"`
	Name      string           `parser:"( @Ident"`
	Applied   bool             `parser:"  (@'('"`
	Args      []*expression    `parser:"   (@@ (',' @@)*)? ')')?"`
	Dollar    bool             `parser:"| @'$'"`
	Branch    string           `parser:"  (@Ident"`
	Members   []*expression    `parser:"   ('(' (@@ (',' @@)*)? ')')?)?"`
	Address   string           `parser:"| @Address"`
	Integer   string           `parser:"| @Integer"`
	Real      string           `parser:"| @Real"`
	String    string           `parser:"| @String"`
	IsRecord  bool             `parser:"| @'['"`
	Fields    []*expression    `parser:"  (@@ (',' @@)*)? ']'"`
	Bracketed *bodySyntax      `parser:"| '(' @@ ')'"`
	Aggregate *aggregateSyntax `parser:"| @@ )"`
}

type aggregateSyntax struct {
	Fold  string      `parser:"@Fold"`
	Value *expression `parser:"@@? ':'"`
	Body  *bodySyntax `parser:"( '{' @@ '}'"`
	Atom  *atomSyntax `parser:"| @@ )"`
}
