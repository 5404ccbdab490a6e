// What is known about the picked actor, line, loop, ordering edge or PE.

function startDetails() {
  picked.watch(choice => {
    byId('details').replaceChildren(...detailsOf(choice));
    byId('details').scrollTop = 0;
  });
}

/** @param {Picked} choice @returns {Children} */
function detailsOf(choice) {
  const {name, actors, units, cycles, launches} = shown.value;
  if (choice.node !== undefined) return [html('h3', {}, [`PE ${page.fabric?.nodes[choice.node].name}`]), ...unitTable(unitsOf(choice))];
  if (choice.edges) return orderingDetails(choice.edges);
  if (choice.loops) return [...loopDetails(choice.loops), ...unitTable(unitsOf(choice))];
  if (choice.actors.length === 1) return actorDetails(choice.actors[0]);
  if (choice.actors.length > 1) return severalActorsDetails(choice);
  const figures = `${counted(actors.length, 'actor')}, ${counted(launches, 'launch', 'launches')}, ${counted(cycles, 'cycle')}.`;
  const hint = choice.place ? `No actor comes from ${placeName(choice.place)}.` : 'Click a line, an actor, an ordering edge or a PE.';
  return [html('h3', {}, [name]), html('p', {class: 'quiet'}, [`${figures} ${hint}`]), ...unitTable([...units.keys()])];
}

/** @param {number} id */
const actorLink = id => link(shown.value.actors[id].name, () => picked.set({actors: [id]}));

/** @param {number} node */
const nodeLink = node => link(page.fabric?.nodes[node].name ?? '', () => pickNode(node));

/** @param {Access} access @returns {Children} */
function accessLink({actor, earlier}) {
  return [actorLink(actor), ` at ${placeName(shown.value.actors[actor].place)}${earlier ? ', in an earlier iteration' : ''}`];
}

/** Lists the busiest first. @param {number[]} ids */
function unitTable(ids) {
  const most = 64;
  const {actors, units, cycles, mapped} = shown.value;
  const rows = ids.map(id => units[id]).sort((a, b) => ownCycles(b) - ownCycles(a)).slice(0, most).map(unit => [
    unit.actor < 0 ? 'a buffer or result' : actorLink(unit.actor),
    unit.actor < 0 ? '' : lineLabel(actors[unit.actor]).slice(1),
    mapped ? nodeLink(unit.node) : '',
    compact(unit.firing),
    stackedBar(usageKinds, unit, cycles),
  ]);
  const rest = ids.length > most ? [html('p', {class: 'quiet'}, [`and ${grouped(ids.length - most)} less busy`])] : [];
  return rows.length ? [table(['Actor', 'Line', mapped ? 'PE' : '', 'Firings', 'Cycles'], rows), ...rest] : [];
}

/** @param {Picked} choice @returns {Children} */
function severalActorsDetails(choice) {
  const {actors} = shown.value;
  const first = actors[choice.actors[0]];
  const areCopies = choice.actors.every(id => actors[id].first === first.first);
  const place = areCopies ? first.place : choice.place;
  const title = `${areCopies ? nameOfActors(choice.actors) : `${choice.actors.length} actors`}${place ? ` at ${placeName(place)}` : ''}`;
  return [
    html('h3', {}, [title]),
    ...(areCopies && first.reason ? [html('p', {class: 'reason'}, [`Ordered: ${first.reason}`])] : []),
    ...unitTable(unitsOf(choice)),
    ...listed('Without a slot of their own:', choice.actors.filter(id => actors[id].absorbed).map(id => [actorLink(id)])),
  ];
}

/** @param {number[]} ids @returns {Children} */
function orderingDetails(ids) {
  const {waiting, awaited} = accessesJoinedBy(ids);
  const reasons = new Set(waiting.map(({actor}) => shown.value.actors[actor].reason));
  return [
    html('h3', {}, ['Ordering edge']),
    ...listed('It holds back', waiting.map(accessLink)),
    ...(awaited.length ? listed('until the end of', awaited.map(accessLink)) : [html('p', {}, ['until control reaches it.'])]),
    ...[...reasons].map(reason => html('p', {class: 'reason'}, [`Why: ${reason}`])),
  ];
}

/** @param {number[]} ids The copies of one loop. @returns {Children} */
function loopDetails(ids) {
  const copies = ids.flatMap(id => shown.value.loops?.[id - 1] ?? []);
  const loop = busiestLoop(copies);
  const intervals = {'Achieved': loop.achieved, 'As mapped': loop.mapped, 'Recurrence bound': loop.recurrenceBound, 'Resource bound': loop.resourceBound};
  const iterations = copies.reduce((sum, copy) => sum + copy.iterations, 0);
  return [
    html('h3', {}, [loopTitle(ids)]),
    html('p', {}, [`${counted(iterations, 'iteration')}${loop.width > 1 ? `, each ${loop.width} of the source` : ''}.${loop.cause ? ` Cause: ${loop.cause}.` : ''}`]),
    table([], Object.entries(intervals).filter(([, cycles]) => cycles).map(([label, cycles]) => [label, `${interval(cycles)} cycles`])),
    ...(loop.surprise ? [html('p', {class: 'surprise'}, [loop.surprise])] : []),
  ];
}

/** @param {number} id @returns {Children} */
function actorDetails(id) {
  const {actors, units, edges, cycles, mapped, profiled} = shown.value;
  const actor = actors[id];
  /** @type {Unit|undefined} */
  const unit = units[actor.unit];
  /** @type {Children} */
  const where = [actor.place ? link(placeName(actor.place), () => pickLine(actor.place)) : 'No source line'];
  if (unit && actor.absorbed) where.push(', absorbed by ', actorLink(unit.actor));
  if (unit && mapped) where.push(`, in slot ${unit.slot} of PE `, nodeLink(unit.node));
  if (!unit) where.push(', needs no slot');
  if (actor.critical) where.push(', on the critical cycle');
  const usage = unit && profiled ? usageKinds.filter(([kind]) => unit[kind] > 0) : [];
  return [
    html('h3', {}, [`${actor.name} `, html('span', {class: 'quiet'}, [actor.detail ?? ''])]),
    html('p', {}, where),
    ...(actor.reason ? [html('p', {class: 'reason'}, [`Ordered: ${actor.reason}`]), ...listed('Waits for', accessesAwaitedBy(id).map(accessLink))] : []),
    table([], usage.map(([kind, label]) => [keyed(kind, label), grouped(units[actor.unit][kind]), percent(units[actor.unit][kind], cycles)])),
    ...listed('Takes from', (edges ?? []).filter(edge => edge.to === id).map(edge => [actorLink(edge.from), ` (${edge.role})`])),
    ...listed('Gives to', (edges ?? []).filter(edge => edge.from === id).map(edge => [actorLink(edge.to)])),
  ];
}

/** @param {string} label @param {Children[]} items */
function listed(label, items) {
  const most = 24;
  const kept = items.slice(0, most).flatMap((item, i) => (i ? ['; ', ...item] : item));
  return items.length ? [html('p', {}, [`${label} `, ...kept, items.length > most ? ` and ${items.length - most} more` : ''])] : [];
}
