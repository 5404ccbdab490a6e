// The fabric: how busy each PE is, the routes between them, and the tokens on those.

const pitch = 60;
const peSide = 42;

/** @param {Point[]} points @param {number} t From 0 to 1. @returns {Point} */
function pointOnLine(points, t) {
  const along = t * (points.length - 1);
  const step = Math.min(Math.floor(along), points.length - 2);
  const [from, to] = [points[step], points[step + 1]];
  return {x: from.x + (to.x - from.x) * (along - step), y: from.y + (to.y - from.y) * (along - step)};
}

class FabricView {
  /** @param {Fabric} fabric */
  constructor(fabric) {
    this.fabric = fabric;
    this.root = svg('svg');
    this.chosenRoutes = svg('g');
    this.tokens = svg('g', {class: 'tokens'});
    this.showsAll = false;
    /** @type {SVGElement[]} */ this.nodes = [];
    /** @type {Point[][]} By wire; empty within one PE. */ this.routes = [];

    byId('fabric').append(this.root);
    byId('fabric-fit').addEventListener('click', () => {
      this.showsAll = !this.showsAll;
      this.crop();
    });
    shown.watch(configuration => this.draw(configuration));
    picked.watch(choice => this.highlight(choice));
    frame.watch(now => this.animate(now));
  }

  /** @param {number} node @returns {Point} Its top left corner. */
  cornerOf(node) { return {x: pitch * (node % this.fabric.columns), y: pitch * Math.floor(node / this.fabric.columns)}; }

  crop() {
    const {units, wires} = shown.value;
    const used = [...units.map(unit => unit.node), ...(wires ?? []).flatMap(wire => wire.route ?? [])];
    const corners = [...new Set(this.showsAll ? this.fabric.nodes.keys() : used)].map(node => this.cornerOf(node));
    const [xs, ys] = [corners.map(corner => corner.x), corners.map(corner => corner.y)];
    const [left, top] = [Math.min(...xs) - 4, Math.min(...ys) - 4];
    const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top].map(span => Math.max(span + pitch, 4 * pitch));
    this.root.setAttribute('viewBox', `${left} ${top} ${width} ${height}`);
    this.nodes.forEach((element, node) => {
      const {x, y} = this.cornerOf(node);
      element.toggleAttribute('hidden', x < left || y < top || x + peSide > left + width || y + peSide > top + height);
    });
    byId('fabric-fit').textContent = this.showsAll ? 'Used' : 'All';
  }

  /** @param {Configuration} configuration */
  draw({units, wires, cycles}) {
    /** @type {Unit[][]} */
    const held = this.fabric.nodes.map(() => []);
    units.forEach(unit => held[unit.node].push(unit));
    const firings = held.map(own => own.reduce((sum, unit) => sum + unit.firing, 0));
    const most = Math.max(...firings);
    byId('hottest').textContent = percent(most, cycles);
    this.nodes = held.map((own, node) => this.drawNode(node, own, share(firings[node], cycles), percent(firings[node], most)));
    this.routes = (wires ?? []).map(wire => this.routeOf(wire.route ?? []));
    const nodes = withArrowKeys(svg('g', {'role': 'group', 'aria-label': 'PEs'}, this.nodes));
    this.root.replaceChildren(nodes, this.drawRoutes([...this.routes.keys()], 'route'), this.chosenRoutes, this.tokens);
    this.crop();
  }

  /** @param {number} node @param {Unit[]} units @param {string} busy @param {string} heat */
  drawNode(node, units, busy, heat) {
    const {name, slots, port} = this.fabric.nodes[node];
    const {x, y} = this.cornerOf(node);
    const element = svg('g', {'class': 'pe', 'transform': `translate(${x} ${y})`, 'data-name': name}, [
      svg('title', {}, [slots ? `${name}: ${units.length} of ${slots} slots` : `${name}: a switch`]),
      svg('rect', {class: 'box', width: peSide, height: peSide, rx: slots ? 5 : peSide / 2}),
      ...(port ? [svg('rect', {class: 'port', x: 1, y: 10, width: 3, height: peSide - 20})] : []),
    ]);
    if (!units.length) return element;
    const click = () => pickNode(node);
    return filled(element, {...itemAttributes(`PE ${name}, ${busy} busy`), class: 'pe used', style: `--busy: ${heat}`, click}, [
      svg('circle', {class: 'lamp', cx: peSide - 6, cy: 6, r: 4.5}),
      svg('text', {x: peSide / 2 + 1, y: 23}, [shown.value.profiled ? busy : '']),
      svg('text', {x: peSide / 2 + 1, y: 35}, [`${units.length}/${slots}`]),
    ]);
  }

  /**
   * Each node's switch is at its lower right, so routes run between the PEs, in a lane that goes by their source.
   * @param {number[]} nodes @returns {Point[]}
   */
  routeOf(nodes) {
    if (nodes.length < 2) return [];
    const {columns} = this.fabric;
    const lane = peSide + 3 + 3 * ((nodes[0] % columns + 2 * Math.floor(nodes[0] / columns)) % 5);
    /** @param {number} node @param {number} offset */
    const at = (node, offset) => ({x: this.cornerOf(node).x + offset, y: this.cornerOf(node).y + offset});
    return [at(nodes[0], peSide - 3), ...nodes.map(node => at(node, lane)), at(nodes[nodes.length - 1], peSide - 3)];
  }

  /** @param {number[]} wires @param {string} style */
  drawRoutes(wires, style) {
    const lines = wires.map(wire => this.routes[wire].map((point, i) => `${i ? 'L' : 'M'}${point.x} ${point.y}`).join(''));
    return svg('path', {class: style, d: [...new Set(lines)].join('')});
  }

  /** @param {Picked} choice */
  highlight(choice) {
    const units = new Set(unitsOf(choice));
    markOnly(this.root, 'selected', [...units].map(unit => this.nodes[shown.value.units[unit].node]));
    const wires = indicesWhere(shown.value.wires ?? [], wire => units.has(wire.from) || units.has(wire.to));
    this.chosenRoutes.replaceChildren(this.drawRoutes(wires, classes({route: true, selected: wires.length > 0, many: wires.length > 30})));
  }

  /** Tokens that wait in a PE are left to the graph, which has room to count them. @param {Frame} now */
  animate({firing, tokens}) {
    markOnly(this.root, 'firing', firing.map(unit => this.nodes[shown.value.units[unit].node]));
    const moving = tokens.filter(({wire, progress}) => progress < 1 && this.routes[wire].length);
    this.tokens.replaceChildren(...moving.flatMap(({wire, progress}) => tokenMark(pointOnLine(this.routes[wire], progress), 1, 4.5)));
  }
}

