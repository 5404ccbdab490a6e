// What the graph view draws: a configuration as it is, or with the lanes and copies of each loop folded into one.

/**
 * A node stands for one actor or for several that repeat it, and so do links for edges and frames for loops.
 * @typedef {{actors: number[], loop: number, critical: boolean}} PictureNode
 * @typedef {{from: number, to: number, back: boolean, edges: number[]}} PictureLink
 * @typedef {{parent: number, loops: number[]}} PictureFrame Frame N is at N-1, and its loops count from 1.
 * @typedef {{nodes: PictureNode[], links: PictureLink[], frames: PictureFrame[], nodeOf: number[], linkOf: number[], frameOf: number[]}} Picture
 */

/**
 * Puts the indices of equal keys together.
 * @param {(number|string)[]} keys
 * @returns {{members: number[][], groupOf: number[]}}
 */
function grouping(keys) {
  /** @type {Map<number|string, number>} */
  const groups = new Map();
  /** @type {number[][]} */
  const members = [];
  const groupOf = keys.map((key, index) => {
    const group = groups.get(key) ?? members.push([]) - 1;
    groups.set(key, group);
    members[group].push(index);
    return group;
  });
  return {members, groupOf};
}

/** @param {Configuration} configuration @param {boolean} folded @returns {Picture} */
function pictureOf(configuration, folded) {
  const {actors} = configuration;
  const [edges, loops] = [configuration.edges ?? [], configuration.loops ?? []];
  const frames = grouping([0, ...loops.map((loop, index) => (folded ? loop.first : index + 1))]);
  const nodes = grouping(actors.map((actor, id) => (folded ? actor.first : id)));
  const [nodeOf, frameOf] = [nodes.groupOf, frames.groupOf];
  const links = grouping(edges.map((edge, id) => (folded ? `${nodeOf[edge.from]} ${nodeOf[edge.to]} ${edge.back} ${!edge.reason}` : id)));
  return {
    nodeOf, frameOf, linkOf: links.groupOf,
    frames: frames.members.slice(1).map(ids => ({parent: frameOf[loops[ids[0] - 1].parent], loops: ids})),
    nodes: nodes.members.map(ids => ({actors: ids, loop: frameOf[actors[ids[0]].loop], critical: ids.some(id => actors[id].critical)})),
    links: links.members.map(ids => {
      const {from, to, back} = edges[ids[0]];
      return {from: nodeOf[from], to: nodeOf[to], back: !!back, edges: ids};
    }),
  };
}

/** The share of a configuration's actors that folding would hide. @param {Configuration} configuration */
const repeatedShare = ({actors}) => actors.filter((actor, id) => actor.first !== id).length / actors.length;

/** "fadd_16" for one actor, and "fadd ×8" for several. @param {number[]} ids */
function nameOfActors(ids) {
  const {name} = shown.value.actors[ids[0]];
  return ids.length === 1 ? name : `${name.replace(/_\d+(\[\d+\])?$/, '')} ×${ids.length}`;
}
