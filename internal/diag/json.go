package diag

import "encoding/json"

type record struct {
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Column  int      `json:"column"`
	Topic   string   `json:"topic,omitempty"`
	Message string   `json:"message"`
	Notes   []record `json:"notes,omitempty"`
}

func recordOf(d Diagnostic) record {
	at := d.Position
	r := record{File: at.File, Line: at.Line, Column: at.Column, Topic: d.Topic, Message: d.Message}
	for _, note := range d.Notes {
		r.Notes = append(r.Notes, recordOf(note))
	}
	return r
}

// PrintJSON writes a remark as one line, so that those of parallel compilations can share a log.
func (p Printer) PrintJSON(d Diagnostic) {
	encoder := json.NewEncoder(p.Out)
	encoder.SetEscapeHTML(false)
	encoder.Encode(recordOf(d))
}
