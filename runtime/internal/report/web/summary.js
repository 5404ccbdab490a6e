// The tables of kernels, loops, regions, threads and estimates.

/** @param {Run} run */
function startSummary(run) {
  const failed = page.findings.some(finding => finding.cause === 'failure');
  const ending = failed ? 'failed' : `exited with status ${run.exitStatus}`;
  byId('panel-summary').append(
    html('h2', {}, ['Run']),
    html('p', {}, [`The program ${ending} after ${grouped(run.cycles)} cycles.`]),
    ...(page.omissions ?? []).map(omission => html('p', {}, [omission])),
    ...kernelSummary(run.kernels ?? []),
    ...(run.trial ? trialSummary(run.trial) : []),
    ...loadingSummary(run.kernels ?? []),
    ...versionSummary(run.kernels ?? []),
    ...sourceLoopSummary(page.loops ?? []),
    ...loopSummary(),
    ...(run.hierarchy ? hierarchySummary(run.hierarchy) : []),
    ...regionSummary(run.regions ?? []),
    ...threadSummary(run.threads ?? [], run.cycles),
    ...(run.estimates ? estimateSummary(run.estimates) : []));
}

/** @param {number} speedup 0 if it was not measured. */
const factor = speedup => (speedup ? `${speedup.toFixed(2)}×` : '–');

/** @param {Kernel[]} kernels */
function kernelSummary(kernels) {
  const rows = [...kernels].sort((a, b) => b.cycles - a.cycles).map(kernel => {
    const busiest = configurations.find(configuration => configuration.kernel === kernel.name);
    const name = !busiest ? kernel.name : link(kernel.name, () => {
      shownTab.set('kernel');
      showConfiguration(busiest);
    });
    const counts = [kernel.calls, kernel.launches, kernel.cycles, kernel.hostCycles, kernel.configurationCycles].map(grouped);
    return [name, kernel.on, kernel.actors ? grouped(kernel.actors) : '–', ...counts, factor(kernel.speedup)];
  });
  const notes = kernels.flatMap(({name, fallbackReason, hostTakesOver}) => [
    ...(fallbackReason ? [`${name} stayed on the host core because ${fallbackReason}.`] : []),
    ...(hostTakesOver ? [`In ${name}, the host core takes over for ${hostTakesOver.join(', ')}.`] : []),
  ]);
  const headings = ['Kernel', 'On', 'Actors', 'Calls', 'Launches', 'Cycles', 'Host cycles', 'Configuration cycles', 'Speed-up'];
  return [...titledTable('Kernels', headings, rows), ...notes.map(note => html('p', {}, [note]))];
}

/** There is nothing to tell if each kernel was loaded once, at its first call. @param {Kernel[]} kernels */
function loadingSummary(kernels) {
  if (!kernels.some(kernel => kernel.loads > 1 || kernel.preloads > 0 || kernel.contextSwitches > 1)) return [];
  const rows = kernels.filter(kernel => kernel.loads).map(kernel => [kernel.name, ...[kernel.loads, kernel.preloads, kernel.contextSwitches].map(grouped)]);
  return titledTable('Loading configurations', ['Kernel', 'Loads', 'Begun during an earlier launch', 'Switches between resident ones'], rows);
}

/** @param {Trial} trial */
function trialSummary({endedEarly, candidates}) {
  const rows = (candidates ?? []).map(candidate => [
    `${candidate.loops.join(', ')} in ${candidate.function}`, share(candidate.share, 1), candidate.taken ? 'fabric' : 'host core', factor(candidate.speedup),
    html('div', {class: 'prose'}, [candidate.reason]),
  ]);
  const headings = ['Loop', 'Share of a run on the host core', 'Runs on', 'Speed-up in a trial', html('div', {class: 'prose'}, ['Why'])];
  const found = rows.length ? 'chose among these loops' : 'found no hot loop';
  return [
    ...titledTable('Hot loops', headings, rows),
    html('p', {class: 'quiet'}, [`No kernel is named, so weft made a trial run and ${found}.${endedEarly ? ` The trial stopped when ${endedEarly}.` : ''}`]),
  ];
}

/** @param {Kernel[]} kernels */
function versionSummary(kernels) {
  const rows = kernels.flatMap(kernel =>
    (kernel.versions ?? []).map(version => [kernel.name, version.name, grouped(version.calls), grouped(version.cycles)]));
  return titledTable('Versions', ['Kernel', 'Version', 'Calls', 'Cycles'], rows);
}

/** @param {SourceLoop[]} loops */
function sourceLoopSummary(loops) {
  /** @param {number} place @param {string} text */
  const lineLink = (place, text) => link(text, () => {
    shownTab.set('kernel');
    pickLine(place);
  });
  const rows = loops.map(loop => [
    lineLink(loop.place, `${placeName(loop.place)} in ${loop.kernel}${loop.version ? ` (${loop.version} version)` : ''}`),
    ...[loop.iterations, Math.round(loop.ownCycles)].map(count => (loop.iterations ? grouped(count) : '–')), interval(loop.interval),
    html('span', {title: loop.explanation}, [loop.cause]),
    html('div', {class: 'prose'}, (loop.remarks ?? []).map(({text, places}) =>
      html('p', {}, [text, ...(places ?? []).flatMap(place => [' · ', lineLink(place, placeName(place))])]))),
  ]);
  return titledTable('Source loops', ['Loop', 'Iterations', 'Own cycles', 'Cycles per iteration', 'Cause', html('div', {class: 'prose'}, ['What the optimiser did'])], rows);
}

/** The copies of a loop share a row, with the intervals of the busiest. */
function loopSummary() {
  const most = 30;
  const families = configurations.flatMap(configuration => pictureOf(configuration, true).frames.map(({loops: ids}) => {
    const copies = ids.flatMap(id => configuration.loops?.[id - 1] ?? []);
    return {configuration, ids, loop: busiestLoop(copies), iterations: copies.reduce((sum, copy) => sum + copy.iterations, 0)};
  })).filter(({iterations}) => iterations > 0).sort((a, b) => b.loop.ownCycles - a.loop.ownCycles);
  const kept = families.slice(0, most);
  const surprises = [...new Set(kept.flatMap(({loop}) => loop.surprise ?? []))];
  /** @param {string|undefined} surprise */
  const stars = surprise => '*'.repeat(surprises.indexOf(surprise ?? '') + 1);
  const rows = kept.map(({configuration, ids, loop, iterations}) => [
    link(`${placeName(loop.place)} in ${configuration.name}`, () => {
      shownTab.set('kernel');
      showConfiguration(configuration);
      pickLoops(ids);
    }),
    String(ids.length), String(loop.width), grouped(iterations), stars(loop.surprise) + interval(loop.achieved),
    ...[loop.mapped, loop.recurrenceBound, loop.resourceBound].map(interval), loop.cause,
  ]);
  const title = families.length > most ? `The ${most} busiest of ${families.length} loops as mapped` : 'Loops as mapped';
  const headings = ['Loop', 'Copies', 'Width', 'Iterations', 'Achieved', 'As mapped', 'Recurrence bound', 'Resource bound', 'Cause'];
  return [
    ...titledTable(`${title}, in cycles per iteration`, headings, rows),
    ...surprises.map(surprise => html('p', {class: 'surprise'}, [`${stars(surprise)} ${surprise}`])),
  ];
}

/** @param {Hierarchy} hierarchy */
function hierarchySummary({caches, dramBytes, scratchpadAccesses, dmaBytes, accesses, omitted}) {
  const levels = (caches ?? []).map(cache => ({...cache, name: cache.name.toUpperCase()}));
  const levelRows = levels.map(({name, hits, misses, prefetches, writeBacks}) =>
    [name, grouped(hits), grouped(misses), hits + misses ? share(misses / (hits + misses), 1) : '–', grouped(prefetches), grouped(writeBacks)]);
  const scratchpad = ` The scratchpad served ${grouped(scratchpadAccesses)} accesses, and DMA moved ${grouped(dmaBytes)} bytes.`;
  const accessRows = (accesses ?? []).map(entry => [
    `${entry.source} ${entry.kernel ? `in ${entry.kernel}` : 'on the host core'}`, entry.array,
    ...[entry.accesses, entry.scratchpadAccesses, ...entry.misses, entry.dramBytes, entry.stallCycles].map(grouped),
  ]);
  const headings = ['Line', 'Array', 'Accesses', 'In the scratchpad', ...levels.map(({name}) => `${name} misses`), 'DRAM bytes', 'Stall cycles'];
  return [
    ...titledTable('Caches', ['Level', 'Hits', 'Misses', 'Miss rate', 'Prefetches', 'Write-backs'], levelRows),
    html('p', {}, [`DRAM moved ${grouped(dramBytes)} bytes.${scratchpadAccesses + dmaBytes ? scratchpad : ''}`]),
    ...titledTable(omitted ? `The ${accessRows.length} most stalled of ${accessRows.length + omitted} lines and arrays` : 'Lines and arrays', headings, accessRows),
  ];
}

/** @param {Region[]} regions */
function regionSummary(regions) {
  const percents = [...new Set(regions.flatMap(region => region.percentiles.map(p => p.percent)))];
  const rows = regions.map(region => [
    region.name, grouped(region.count),
    ...percents.map((_, rank) => (region.percentiles[rank] ? grouped(region.percentiles[rank].cycles) : '–')),
    grouped(region.max),
  ]);
  return titledTable('Regions, in cycles', ['Region', 'Count', ...percents.map(p => `p${p}`), 'Maximum'], rows);
}

/** @param {Thread[]} threads @param {number} cycles */
function threadSummary(threads, cycles) {
  const kinds = timeKinds.filter(([kind]) => threads.some(thread => thread.time[kind] > 0));
  const rows = threads.map(({id, start, end, time}) => {
    const life = stackedBar(kinds, time, cycles);
    life.style.width = '200px';
    life.prepend(html('span', {style: `width: ${100 * start / cycles}%`}));
    return [String(id), grouped(start), grouped(end), ...kinds.map(([kind]) => grouped(time[kind])), life];
  });
  const labels = kinds.map(([kind, label]) => keyed(kind, label[0].toUpperCase() + label.slice(1)));
  return titledTable('Threads, in cycles', ['Thread', 'Start', 'End', ...labels, ''], rows);
}

/** @param {Estimates} estimates */
function estimateSummary({source, squareMillimetres, nanojoules, nanojoulesByEvent}) {
  /** @param {number} n */
  const rough = n => n.toLocaleString('en', {maximumSignificantDigits: 3});
  const rows = Object.entries(nanojoulesByEvent).filter(([, energy]) => energy > 0).sort((a, b) => b[1] - a[1])
    .map(([event, energy]) => [event.replaceAll('_', ' '), rough(energy), share(energy / nanojoules, 1)]);
  return [
    ...titledTable(`Rough estimates: ${rough(nanojoules)} nJ, ${rough(squareMillimetres)} mm²`, ['Event', 'nJ', 'Share'], rows),
    html('p', {class: 'quiet'}, [`Source of the costs: ${source}.`]),
  ];
}

