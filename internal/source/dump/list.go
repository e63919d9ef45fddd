package dump

// list takes a document's items as they are read. Keys come in any order, so the
// document may yet prove to be a typed list, or an object with items of its own.
// The items wait in a backlog for as long as that matters.
type list struct {
	// place is where the items stand.
	place place
	// holdsObjects reports that the items are known to be objects to visit.
	holdsObjects bool
	// awaitsType reports that the list's own type is not known yet, so an item may still inherit from it.
	awaitsType bool
	// backlog is nil until an item has to wait. All later items then wait too, to keep their order.
	backlog *backlog
}

// newList starts the list of an object's items. head holds the keys that came before them.
func newList(head value, where place) *list {
	// No core kind has items of its own.
	isCore := head.apiVersion == "v1"
	// Until the metadata has been read, a name may yet show that a "...List" is a custom resource.
	isTypedList := head.hasMetadata && head.isList()
	return &list{
		place:        where.inside(head.typeMeta),
		holdsObjects: head.kind == "List" || isCore || isTypedList,
		awaitsType:   !head.isComplete(),
	}
}

// newArray starts the list of a bare array's elements.
func newArray(where place) *list {
	where.depth++
	return &list{place: where, holdsObjects: true}
}

// readItem reads a list's next item, and visits it or adds it to the backlog.
func (j *jsonReader) readItem(items *list) error {
	line := j.source.line
	if !items.holdsObjects || items.backlog != nil {
		if err := j.decoder.SkipValue(); err != nil {
			return j.locate(err)
		}
		return items.postpone(j.takeDecoded(), line)
	}
	item, err := j.readValue(items.place)
	if err != nil {
		return err
	}
	needsListType := items.awaitsType && !item.isComplete() && !item.isList()
	if needsListType {
		return items.postpone(item.json, line)
	}
	return j.visit(item, items.place)
}

// postpone adds an item that starts at the given line to the backlog.
func (l *list) postpone(item []byte, line int) error {
	if l.backlog == nil {
		l.backlog = newBacklog(line)
	}
	return l.backlog.add(item, line)
}
