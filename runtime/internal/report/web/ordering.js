// Which accesses an ordering edge joins. The token that orders them often passes several actors on its way.

/** @typedef {{actor: number, earlier: boolean}} Access It is earlier if the way to it leads into another iteration. */

/** @type {WeakMap<Configuration, Record<'from'|'to', Map<number, Edge[]>>>} */
const orderingEdges = new WeakMap();

/** The ordering edges of the shown configuration, by the actor at one of their ends. @param {'from'|'to'} end */
function orderingEdgesBy(end) {
  let index = orderingEdges.get(shown.value);
  if (!index) {
    const edges = (shown.value.edges ?? []).filter(edge => edge.reason);
    index = {from: Map.groupBy(edges, edge => edge.from), to: Map.groupBy(edges, edge => edge.to)};
    orderingEdges.set(shown.value, index);
  }
  return index[end];
}

/**
 * Follows ordering edges to the nearest accesses: back to those that are waited for, or on to those that wait.
 * @param {Edge[]} edges @param {'from'|'to'} end @returns {Access[]}
 */
function accessesBeyond(edges, end) {
  const onward = orderingEdgesBy(end === 'from' ? 'to' : 'from');
  const queue = edges.map(edge => ({actor: edge[end], earlier: !!edge.back}));
  const seen = new Set();
  /** @type {Access[]} */
  const accesses = [];
  for (const {actor, earlier} of queue) {
    if (seen.has(actor)) continue;
    seen.add(actor);
    if (shown.value.actors[actor].memory) accesses.push({actor, earlier});
    else onward.get(actor)?.forEach(edge => queue.push({actor: edge[end], earlier: earlier || !!edge.back}));
  }
  return accesses;
}

/** @param {number} actor */
const accessesAwaitedBy = actor => accessesBeyond(orderingEdgesBy('to').get(actor) ?? [], 'from');

/** @param {number[]} ids Of ordering edges. */
function accessesJoinedBy(ids) {
  const edges = ids.flatMap(id => shown.value.edges?.[id] ?? []);
  const waiting = accessesBeyond(edges, 'to');
  const crossesLater = waiting.length > 0 && waiting.every(access => access.earlier);
  const awaited = accessesBeyond(edges, 'from').map(({actor, earlier}) => ({actor, earlier: earlier || crossesLater}));
  return {waiting: waiting.map(({actor}) => ({actor, earlier: false})), awaited};
}

/** @param {number[]} ids */
function describeOrdering(ids) {
  const most = 3;
  /** @param {Access[]} accesses */
  const names = accesses => accesses.slice(0, most).map(({actor}) => shown.value.actors[actor].name).join(', ') + (accesses.length > most ? ', …' : '');
  const {waiting, awaited} = accessesJoinedBy(ids);
  return `${names(waiting)} waits for ${names(awaited) || 'its turn'}: ${shown.value.edges?.[ids[0]].reason}`;
}
