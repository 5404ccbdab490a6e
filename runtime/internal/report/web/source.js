// The source, with each line's cycles and stalls, its memory events and its faults.

/** A starved or back-pressured actor only waits for others, so those cycles are not its own. @param {Usage} usage */
const ownCycles = usage => usage.firing + usage.orderingWait + usage.bankConflict + usage.peConflict;

/** @returns {Usage} */
const noUsage = () => ({firing: 0, orderingWait: 0, bankConflict: 0, peConflict: 0, backPressured: 0, starved: 0});

/** An absorbed actor fires with its slot, but the slot's stalls are those of the actor that owns it. @param {Actor} actor @param {Unit} unit @returns {Usage} */
function ownUsage(actor, {firing, orderingWait, bankConflict, peConflict}) {
  return actor.absorbed ? {...noUsage(), firing} : {...noUsage(), firing, orderingWait, bankConflict, peConflict};
}

/** Gives each line the usage of its busiest actor, summed over the configurations. @returns {Map<number, Usage>} */
function usageByLine() {
  /** @type {Map<number, Usage>} */
  const lines = new Map();
  for (const {actors, units} of configurations) {
    for (const [place, own] of Map.groupBy(actors.filter(actor => actor.unit >= 0 && actor.place), actor => actor.place)) {
      const busiest = own.map(actor => ownUsage(actor, units[actor.unit])).reduce((most, usage) => (ownCycles(usage) > ownCycles(most) ? usage : most));
      const sum = lines.get(place) ?? noUsage();
      usageKinds.forEach(([kind]) => { sum[kind] += busiest[kind]; });
      lines.set(place, sum);
    }
  }
  return lines;
}

class SourceView {
  constructor() {
    this.pane = byId('source');
    this.usage = usageByLine();
    this.longest = [...this.usage.values()].reduce((most, usage) => Math.max(most, ownCycles(usage)), 0);
    this.events = Map.groupBy(page.memory?.events ?? [], event => event.place);
    this.marks = Map.groupBy(page.findings.flatMap(finding => finding.marks ?? []), mark => mark.place);
    /** @type {Map<number, HTMLElement>} */
    this.rows = new Map();

    this.pane.hidden = !page.sources;
    if (this.longest) this.pane.append(html('p', {class: 'columns for-kernel'}, ['Cycles in which a line’s busiest actor fires or stalls']));
    if (page.memory) this.pane.append(html('p', {class: 'columns for-memory'}, ['Events on this page. Click a line again for its next one']));
    page.sources?.forEach(source => this.addFile(source));
    withArrowKeys(this.pane);
    shown.watch(({actors}) => markOnly(this.pane, 'critical', this.rowsOf(actors.filter(actor => actor.critical).map(actor => actor.place))));
    picked.watch(choice => this.highlight(choice));
    shownTab.watch(() => this.highlight({...picked.value, origin: undefined}));
  }

  /** @param {Source} source */
  addFile({file, readable, lines}) {
    const name = html('span', {}, [file, html('span', {class: 'quiet'}, [readable ? '' : ' (its text was not at hand)'])]);
    const section = this.pane.appendChild(html('div', {class: 'file'}, [html('h2', {}, [name])]));
    lines.forEach(({number, text, place}, index) => {
      const afterGap = readable && index > 0 && lines[index - 1].number !== number - 1;
      const marks = this.marks.get(place) ?? [];
      const row = html('div', {'class': classes({'source-line': true, 'used': place, 'after-gap': afterGap, 'fault': marks.length}), 'data-line': number}, [
        html('span', {class: 'gutter'}, [...this.figures(place), html('span', {class: 'number'}, [String(number)])]),
        html('code', {}, [text]),
      ]);
      if (place) this.rows.set(place, filled(row, {role: 'button', tabindex: -1, click: () => pickLine(place, 'source')}, []));
      section.append(row, ...marks.map(mark => html('p', {class: 'mark'}, [html('span', {}, [`↑ ${mark.text}`])])));
    });
  }

  /** @param {number} place */
  figures(place) {
    const usage = this.usage.get(place);
    const events = place ? this.events.get(place)?.length : 0;
    const cycles = [
      html('span', {class: 'cycles for-kernel'}, usage ? [compact(ownCycles(usage))] : []),
      html('span', {class: 'stalls for-kernel'}, usage ? [stackedBar(usageKinds, usage, this.longest)] : []),
    ];
    return [...(this.longest ? cycles : []), html('span', {class: 'events for-memory'}, events ? [grouped(events)] : [])];
  }

  /** @param {number[]} places */
  rowsOf(places) { return places.flatMap(place => this.rows.get(place) ?? []); }

  /** @param {Picked} choice */
  highlight({actors, place, origin}) {
    const rows = this.rowsOf(place ? [place] : actors.map(id => shown.value.actors[id].place));
    markOnly(this.pane, 'selected', rows);
    setTabStop(this.pane, rows[0]);
    if (rows.length && origin !== 'source') reveal(this.pane, rows[0]);
  }
}
