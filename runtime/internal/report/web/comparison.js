// Two runs side by side.

/** @param {Comparison} comparison */
function startComparison({before, after, parts, loops}) {
  byId('panel-comparison').append(
    html('p', {class: 'legend'}, [keyed('before', `before: ${before.file}`), keyed('after', `after: ${after.file}`)]),
    ...titledTable('The run, in cycles', ['Part', 'Before', 'After', '', 'Change'], partRows(parts ?? [])),
    ...titledTable('Loops, with the largest change first',
      ['Loop', 'Own cycles', '', 'Change', 'Iterations', 'Cycles per iteration', 'Cause'], loopRows(loops ?? [])),
    html('p', {class: 'quiet'}, [loops ?
      'A loop’s own cycles leave out those of its inner loops. In each cell, the upper figure is from before and the lower one from after.' :
      'Neither run has a loop in a kernel.']));
}

/** @param {Row[]} rows */
const longestOf = rows => rows.reduce((most, row) => Math.max(most, row.before.count, row.after.count), 1);

/** @param {Row} row @param {number} longest */
function pairOfBars(row, longest) {
  const sides = /** @type {const} */ (['before', 'after']);
  return html('div', {class: 'pair'}, sides.map(side => stackedBar([[side, side]], {before: row.before.count, after: row.after.count}, longest)));
}

/** @param {Row} row */
function changeOf({before, after, change}) {
  const known = before.count > 0 && after.count > 0;
  return html('span', {class: classes({faster: known && after.count < before.count, slower: known && after.count > before.count})}, [change]);
}

/** @param {Row[]} rows @returns {Children[]} */
function partRows(rows) {
  const longest = longestOf(rows);
  return rows.map(row => [row.name, row.before.cycles, row.after.cycles, pairOfBars(row, longest), changeOf(row)]);
}

/** @param {Row[]} rows @returns {Children[]} */
function loopRows(rows) {
  const longest = longestOf(rows);
  return rows.map(row => {
    /** @param {'cycles'|'iterations'|'perIteration'|'cause'} field */
    const both = field => html('div', {class: 'sides'}, [
      html('p', {class: 'quiet', title: row.before.explanation}, [row.before[field]]), html('p', {title: row.after.explanation}, [row.after[field]]),
    ]);
    const name = html('div', {class: 'prose'}, [
      html('b', {}, [row.name]),
      ...(row.gained?.length ? [html('p', {class: 'quiet'}, [`Now: ${row.gained.join('; ')}.`])] : []),
      ...(row.lost?.length ? [html('p', {class: 'quiet'}, [`No longer: ${row.lost.join('; ')}.`])] : []),
    ]);
    return [name, both('cycles'), pairOfBars(row, longest), changeOf(row), both('iterations'), both('perIteration'), both('cause')];
  });
}
