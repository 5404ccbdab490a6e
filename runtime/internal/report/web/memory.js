// Memory events, in a column for each thread, with the arrows between them.

/** @type {Record<Relation, {name: string, into: string, outOf: string}>} */
const relations = {
  rf: {name: 'reads-from', into: 'reads from', outOf: 'is read by'},
  mo: {name: 'modification order', into: 'overwrites', outOf: 'is overwritten by'},
  sw: {name: 'synchronizes-with', into: 'is ordered after', outOf: 'synchronizes with'},
  race: {name: 'race', into: 'races with', outOf: 'races with'},
};

const eventSize = {height: 33, pitch: 41, gap: 58, character: 6.63};

class MemoryView {
  /** @param {Execution} execution */
  constructor({note, events, arrows}) {
    this.events = events ?? [];
    this.arrows = arrows ?? [];
    this.race = this.arrows.find(arrow => arrow.relation === 'race');
    this.threads = this.columnOrder();
    this.selected = -1;
    this.pane = byId('memory');
    this.root = svg('svg');
    this.width = 0;
    this.eventGroup = svg('g');
    this.arrowGroup = svg('g');
    /** @type {Set<string>} */ this.hiddenRelations = new Set();
    /** @type {Point[]} */ this.corners = [];
    /** @type {SVGElement[]} */ this.boxes = [];
    /** @type {SVGElement[]} */ this.lines = [];

    byId('memory-note').textContent = note;
    this.search = new EventSearch(this);
    this.deselect();
    this.addLegend();
    // The columns fit the pane, which has no size while it is hidden.
    shownTab.watch(() => this.fitColumns());
    window.addEventListener('resize', () => this.fitColumns());
    picked.watch(({place, origin}) => {
      if (origin === 'escape') this.deselect();
      if (origin === 'source' && place && shownTab.value === 'memory') this.search.findLine(place);
    });
  }

  /** The threads of a race stand side by side, so that a narrow window shows both. */
  columnOrder() {
    const threads = [...new Set(this.events.map(event => event.thread))].sort((a, b) => a - b);
    if (!this.race) return threads;
    const [left, right] = [this.race.from, this.race.to].map(id => this.events[id].thread).sort((a, b) => a - b);
    if (left === right) return threads;
    return threads.filter(thread => thread !== right).flatMap(thread => (thread === left ? [left, right] : [thread]));
  }

  fitColumns() {
    if (shownTab.value !== 'memory') return;
    const scrollBar = 16;
    const room = (this.pane.clientWidth - scrollBar) / Math.max(this.threads.length, 1) - eventSize.gap;
    const width = Math.floor(Math.min(Math.max(room, 220), 420));
    if (width === this.width) return;
    this.width = width;
    this.draw();
    this.search.setMatches(this.search.matches);
    if (this.selected >= 0) this.mark(this.selected);
  }

  addLegend() {
    for (const [relation, {name}] of Object.entries(relations)) {
      const change = () => {
        if (!this.hiddenRelations.delete(relation)) this.hiddenRelations.add(relation);
        this.hideArrows();
      };
      if (!this.arrows.some(arrow => arrow.relation === relation)) continue;
      byId('relations').append(html('label', {}, [html('input', {type: 'checkbox', checked: '', change}), html('i', {class: `line ${relation}`}), name]));
    }
  }

  hideArrows() {
    this.lines.forEach((line, id) => line.toggleAttribute('hidden', this.hiddenRelations.has(this.arrows[id].relation)));
    setTabStop(this.arrowGroup, itemsOf(this.arrowGroup)[0]);
  }

  draw() {
    const {gap, pitch: rowPitch} = eventSize;
    const lefts = this.threads.map((_, column) => gap / 2 + column * (this.width + gap));
    this.corners = this.rows().map((row, id) => ({x: lefts[this.threads.indexOf(this.events[id].thread)], y: 10 + row * rowPitch}));
    const height = Math.max(0, ...this.corners.map(corner => corner.y)) + rowPitch + 10;

    this.boxes = this.events.map((event, id) => this.drawEvent(event, id));
    this.lines = this.arrows.map(arrow => this.drawArrow(arrow));
    const lifelines = lefts.map(left => svg('path', {class: 'lifeline', d: `M${left + this.width / 2} 0V${height}`}));
    this.arrowGroup = withArrowKeys(svg('g', {'role': 'group', 'aria-label': 'Arrows'}, this.lines));
    this.eventGroup = withArrowKeys(svg('g', {'role': 'group', 'aria-label': 'Events'}, this.boxes));
    this.root = svg('svg', {width: lefts.length * (this.width + gap), height}, [arrowhead('arrow-end'), ...lifelines, this.arrowGroup, this.eventGroup]);
    this.hideArrows();
    const names = this.threads.map(thread => html('span', {style: `width: ${this.width + gap}px; text-align: center`}, [`thread ${thread}`]));
    this.pane.replaceChildren(html('div', {class: 'threads'}, names), this.root);
  }

  /** Events share a row until a thread acts again or one of them has a cause in it, so time never runs upwards. */
  rows() {
    /** @type {number[][]} */
    const causes = this.events.map(() => []);
    this.arrows.forEach(({from, to}) => causes[to].push(from));
    /** @type {number[]} */
    const rows = [];
    let row = 0;
    const acting = new Set();
    this.events.forEach(({thread}, id) => {
      if (acting.has(thread) || causes[id].some(from => rows[from] === row)) {
        row++;
        acting.clear();
      }
      acting.add(thread);
      rows.push(row);
    });
    return rows;
  }

  /** The values go on the second line, where a long name cannot push them out. @param {MemoryEvent} event @param {number} id */
  drawEvent(event, id) {
    const {x, y} = this.corners[id];
    const room = Math.floor((this.width - 12) / eventSize.character);
    const [action, ...effect] = event.text.split(/: (?=reads|writes)/);
    const second = shortened(effect.join(': '), room);
    const place = event.place ? placeName(event.place) : '';
    const when = event.when && (page.run && event.when !== 'earlier' ? `@${event.when}` : `(${event.when})`);
    const notes = [[place, when], [when], []].map(parts => parts.filter(part => part).join(' '));
    const note = notes.find(text => 0.91 * text.length + second.length < room) ?? '';
    const click = () => this.select(id);
    return svg('g', {...itemAttributes(this.describe(id)), class: classes({event, fault: event.fault}), transform: `translate(${x} ${y})`, click}, [
      svg('title', {}, [this.describe(id)]),
      svg('rect', {width: this.width, height: eventSize.height, rx: 4}),
      svg('text', {x: 6, y: 14}, [shortened(action, room)]),
      svg('text', {'x': 6, 'y': 27, 'font-weight': 700}, [second]),
      svg('text', {'class': 'quiet', 'x': this.width - 6, 'y': 27, 'text-anchor': 'end'}, [note]),
    ]);
  }

  /** @param {Arrow} arrow @returns {Point[]} */
  curveOf({relation, from, to}) {
    const [a, b] = [this.corners[from], this.corners[to]];
    const level = {rf: 15, mo: 22, sw: 6, race: 28}[relation];
    const [fromY, toY] = [a.y + level, b.y + level];
    if (a.x === b.x) {
      const x = relation === 'mo' ? a.x : a.x + this.width;
      const swing = x + (relation === 'mo' ? -1 : 1) * Math.min(16 + Math.abs(toY - fromY) / 12, 32);
      return [{x, y: fromY}, {x: swing, y: fromY}, {x: swing, y: toY}, {x, y: toY}];
    }
    const [fromX, toX] = a.x < b.x ? [a.x + this.width, b.x] : [a.x, b.x + this.width];
    const bend = Math.sign(toX - fromX) * eventSize.gap * 0.7;
    return [{x: fromX, y: fromY}, {x: fromX + bend, y: fromY}, {x: toX - bend, y: toY}, {x: toX, y: toY}];
  }

  /** A click leads to the arrow's source, or from there to its other end. @param {Arrow} arrow */
  drawArrow(arrow) {
    const {relation, from, to} = arrow;
    const d = curvePath(this.curveOf(arrow));
    const far = Math.abs(this.corners[from].y - this.corners[to].y) > 400;
    const click = () => this.select(this.boxes[from].classList.contains('selected') ? to : from);
    const description = `${relations[relation].name}: ${this.describe(from)} → ${this.describe(to)}`;
    return svg('g', {...itemAttributes(description), class: classes({arrow, [relation]: true, far}), click}, [
      svg('title', {}, [description]),
      svg('path', {class: 'target', d}),
      svg('path', {'class': 'stroke', d, 'marker-end': 'url(#arrow-end)', 'marker-start': relation === 'race' ? 'url(#arrow-end)' : 'none'}),
    ]);
  }

  /** @param {number} id */
  describe(id) {
    const {thread, text, place, when} = this.events[id];
    const time = page.run && when !== 'earlier' ? `cycle ${when}` : when;
    return `thread ${thread}: ${text}${place ? ` at ${placeName(place)}` : ''}${time ? ` (${time})` : ''}`;
  }

  /** @param {number} place Of the fault. A failure is no event, so its line is picked after the last one. */
  showFault(place) {
    const {race} = this;
    if (this.events.length) this.select(race?.to ?? this.events.length - 1);
    if (place && !race) pickLine(place);
    if (!race) return;
    const ends = [race.from, race.to].map(id => this.corners[id]);
    const {x, y, height} = areaAround(ends.map(corner => ({...corner, width: this.width, height: eventSize.height})));
    const room = this.pane.clientHeight - eventSize.pitch;
    this.pane.scrollLeft = x;
    if (height < room) this.pane.scrollTop = y - (room - height) / 2;
  }

  /** @param {string} [message] */
  deselect(message = 'Click an event or a line of the source. Click an arrow to follow it.') {
    this.selected = -1;
    markOnly(this.root, 'selected', []);
    byId('event-details').replaceChildren(html('p', {class: 'quiet'}, [message]));
    this.search.showCount();
  }

  /** Marks an event and its arrows, and returns those. @param {number} id */
  mark(id) {
    const own = indicesWhere(this.arrows, ({from, to}) => from === id || to === id);
    markOnly(this.root, 'selected', [this.boxes[id], ...own.map(arrow => this.lines[arrow])]);
    setTabStop(this.eventGroup, this.boxes[id]);
    setTabStop(this.arrowGroup, own.map(arrow => this.lines[arrow]).find(line => !line.hasAttribute('hidden')));
    reveal(this.pane, this.boxes[id]);
    return own;
  }

  /** @param {number} id */
  select(id) {
    const event = this.events[id];
    this.selected = id;
    this.search.showCount();
    const arrows = this.mark(id).map(arrow => this.arrows[arrow]).sort((a, b) => Number(b.to === id) - Number(a.to === id));
    const lines = arrows.map(({relation, from, to}) => {
      const [verb, other] = to === id ? [relations[relation].into, from] : [relations[relation].outOf, to];
      return html('p', {}, [html('span', {class: relation}, [`${verb} `]), link(this.describe(other), () => this.select(other))]);
    });
    if (/: reads/.test(event.text) && page.run && !arrows.some(arrow => arrow.relation === 'rf' && arrow.to === id)) {
      lines.unshift(html('p', {class: 'quiet'}, ['reads an initial value, or a write that is not on this page']));
    }
    byId('event-details').replaceChildren(html('p', {}, [html('b', {}, [this.describe(id)]), ...this.pickActorOf(event)]), ...lines);
  }

  /** Picks the event's actor or else its line, and returns words for the actor. @param {MemoryEvent} event @returns {Children} */
  pickActorOf({kernel, actor, place}) {
    /** @param {Actor} candidate */
    const matches = candidate => candidate.name === actor && candidate.place === place;
    const holder = configurations.find(configuration => configuration.kernel === kernel && configuration.actors.some(matches));
    if (!holder) {
      picked.set({actors: [], place});
      return actor ? [` in ${kernel ?? actor}`] : [];
    }
    showConfiguration(holder);
    picked.set({actors: indicesWhere(holder.actors, matches)});
    return [' by ', link(`${kernel}/${actor}`, () => shownTab.set('kernel'))];
  }
}

