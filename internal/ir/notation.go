package ir

// Notation writes things as the source language does, for messages. Each front end has one.
type Notation interface {
	Type(t *Type) string
	// Member names a member of a record, or of the record that a pointer points to.
	Member(record, member string, throughPointer bool) string
	// Element names an element of an array. An index that is not known is empty.
	Element(array, index string) string
	// Section names some consecutive elements, the first of which is lower elements from the start.
	Section(array, lower, extent string) string
	// Directive returns the line that a user would write for some words of OpenACC, such as "loop seq".
	Directive(words string) string
}
