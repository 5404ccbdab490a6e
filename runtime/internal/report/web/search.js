// Finding memory events: by their text or their line, and by cycle.

/** A number must be whole, so that line 1 finds neither line 12 nor line 21. @param {string} word */
function patternFor(word) {
  const before = /^\d/.test(word) ? '(?<!\\d,?)' : '';
  const after = /\d$/.test(word) ? '(?!,?\\d)' : '';
  return new RegExp(before + word.replace(/[^\w]/g, '\\$&') + after);
}

class EventSearch {
  /** @param {MemoryView} view */
  constructor(view) {
    this.view = view;
    this.field = inputById('event-search');
    this.texts = view.events.map((_, id) => view.describe(id).toLowerCase());
    /** @type {number[]} */
    this.matches = [];

    this.field.addEventListener('input', () => this.findText());
    this.field.addEventListener('keydown', ({key, shiftKey}) => key === 'Enter' && this.step(shiftKey ? -1 : 1));
    byId('event-previous').addEventListener('click', () => this.step(-1));
    byId('event-next').addEventListener('click', () => this.step(1));
    byId('event-cycle').hidden = !page.run;
    byId('event-cycle').addEventListener('change', () => this.goToCycle(inputById('event-cycle').value));
  }

  findText() {
    const words = this.field.value.toLowerCase().split(/\s+/).filter(word => word);
    const patterns = words.map(patternFor);
    this.setMatches(words.length ? indicesWhere(this.texts, text => patterns.every(pattern => pattern.test(text))) : []);
    if (this.matches.length) this.view.select(this.matches[0]);
    else this.view.deselect(words.length ? 'No event on this page has all those words.' : undefined);
  }

  /** Goes to a line's first event, or to its next if one of them is selected. @param {number} place */
  findLine(place) {
    this.field.value = placeName(place);
    this.setMatches(indicesWhere(this.view.events, event => event.place === place));
    if (!this.matches.length) this.view.deselect(`No event of ${placeName(place)} is on this page.`);
    else if (this.matches.includes(this.view.selected)) this.step(1);
    else this.view.select(this.matches[0]);
  }

  /** @param {number[]} matches */
  setMatches(matches) {
    this.matches = matches;
    markOnly(this.view.root, 'match', matches.map(id => this.view.boxes[id]));
  }

  /** Without a search it goes through all events. It wraps around at either end. @param {number} direction 1 or -1. */
  step(direction) {
    const ids = this.field.value ? this.matches : [...this.view.events.keys()];
    const {selected} = this.view;
    const next = direction > 0 ? ids.find(id => id > selected) ?? ids[0] : ids.findLast(id => id < selected) ?? ids.at(-1);
    if (next !== undefined) this.view.select(next);
  }

  /** @param {string} text */
  goToCycle(text) {
    const digits = text.replace(/[,\s]/g, '');
    if (!digits) return;
    const cycle = Number(digits);
    const {events} = this.view;
    const id = events.findIndex(event => (event.cycle ?? 0) >= cycle && event.when !== 'earlier');
    if (!Number.isInteger(cycle) || cycle < 0) this.view.deselect(`“${text}” is not the number of a cycle.`);
    else if (id >= 0) this.view.select(id);
    else this.view.deselect(`This page ends at cycle ${events.at(-1)?.when ?? 0}. To see cycle ${grouped(cycle)}, run again with --report-window ${cycle}.`);
  }

  /** Says which of the matches is selected. */
  showCount() {
    const index = this.matches.indexOf(this.view.selected);
    const all = grouped(this.matches.length);
    const count = index < 0 ? `${all} found` : `${grouped(index + 1)} of ${all}`;
    byId('event-count').textContent = this.field.value ? count : '';
  }
}
