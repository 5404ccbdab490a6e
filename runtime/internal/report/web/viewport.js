// Zooming and dragging a drawing in its pane.

/** @typedef {{x: number, y: number, width: number, height: number}} Area */

/** @param {Area[]} areas At least one. @returns {Area} */
function areaAround(areas) {
  const margin = 30;
  const x = areas.reduce((least, area) => Math.min(least, area.x), Infinity) - margin;
  const y = areas.reduce((least, area) => Math.min(least, area.y), Infinity) - margin;
  const right = areas.reduce((most, area) => Math.max(most, area.x + area.width), 0) + margin;
  const bottom = areas.reduce((most, area) => Math.max(most, area.y + area.height), 0) + margin;
  return {x, y, width: right - x, height: bottom - y};
}

class Viewport {
  /** @param {HTMLElement} pane @param {SVGElement} drawing */
  constructor(pane, drawing) {
    this.pane = pane;
    this.drawing = drawing;
    /** @type {Area} */
    this.whole = {x: 0, y: 0, width: 1, height: 1};
    this.zoom = 1;
    /** The zoom to return to after zooming out for a large selection. */
    this.preferredZoom = 1;

    pane.addEventListener('wheel', event => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoomBy(2 ** (-event.deltaY / 400));
    }, {passive: false});
    this.allowDragging();
  }

  allowDragging() {
    const leastDrag = 4;
    /** @type {Point|undefined} */
    let last;
    let dragged = false;
    this.pane.addEventListener('pointerdown', event => {
      const onScrollBar = event.target === this.pane;
      last = event.pointerType === 'touch' || onScrollBar ? undefined : {x: event.clientX, y: event.clientY};
      dragged = false;
    });
    this.pane.addEventListener('pointermove', ({buttons, clientX: x, clientY: y}) => {
      if (buttons !== 1 || !last) return;
      dragged ||= Math.hypot(x - last.x, y - last.y) > leastDrag;
      if (!dragged) return;
      this.pane.scrollBy(last.x - x, last.y - y);
      last = {x, y};
    });
    // The end of a drag is no click. One from the keyboard has a detail of 0.
    this.pane.addEventListener('click', event => dragged && event.detail > 0 && event.stopPropagation(), {capture: true});
  }

  /** Starts with the whole drawing if it is readable so, and else with its top. @param {Area} whole */
  reset(whole) {
    const leastReadable = 0.8;
    this.whole = whole;
    this.drawing.setAttribute('viewBox', `0 0 ${whole.width} ${whole.height}`);
    this.preferredZoom = Math.max(this.zoomFor(whole), leastReadable);
    this.lookAt({x: whole.width / 2, y: 0}, this.preferredZoom);
  }

  /** @param {Area} area */
  zoomFor({width, height}) { return Math.min(1.1, (this.pane.clientWidth - 4) / width, (this.pane.clientHeight - 4) / height); }

  /** @returns {Area} The part of the drawing that is in sight. */
  visible() {
    const {pane, zoom} = this;
    const [outer, inner] = [pane.getBoundingClientRect(), this.drawing.getBoundingClientRect()];
    return {x: (outer.x - inner.x) / zoom, y: (outer.y - inner.y) / zoom, width: pane.clientWidth / zoom, height: pane.clientHeight / zoom};
  }

  /** @param {Point} point For the middle of the pane. @param {number} zoom */
  lookAt(point, zoom) {
    this.zoom = Math.min(Math.max(zoom, 0.02), 3);
    filled(this.drawing, {width: this.whole.width * this.zoom, height: this.whole.height * this.zoom}, []);
    const now = centreOf(this.visible());
    this.pane.scrollBy((point.x - now.x) * this.zoom, (point.y - now.y) * this.zoom);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.lookAt(centreOf(this.visible()), this.zoom * factor);
    this.preferredZoom = this.zoom;
  }

  /** @param {Area} area */
  fit(area) { this.lookAt(centreOf(area), this.zoomFor(area)); }

  /** Brings areas into sight: all of them, or the first if they would need less than a zoom. @param {Area[]} areas @param {number} leastZoom */
  reveal(areas, leastZoom) {
    const all = areaAround(areas);
    const area = this.zoomFor(all) < leastZoom ? areaAround(areas.slice(0, 1)) : all;
    const zoom = Math.min(this.preferredZoom, this.zoomFor(area));
    const seen = this.visible();
    const inSight = area.x >= seen.x && area.y >= seen.y && area.x + area.width <= seen.x + seen.width && area.y + area.height <= seen.y + seen.height;
    if (!inSight || zoom > this.zoom) this.lookAt(centreOf(area), zoom);
  }
}

/** @param {Area} area @returns {Point} */
function centreOf({x, y, width, height}) { return {x: x + width / 2, y: y + height / 2}; }
