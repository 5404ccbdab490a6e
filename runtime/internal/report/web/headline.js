// The findings at the top of the page, and the split of the run's cycles beside them.

function startHeadline() {
  document.querySelectorAll('.cause').forEach((button, index) => {
    button.addEventListener('click', () => showFinding(page.findings[index]));
  });
  if (!page.run) return;
  const whole = timeKinds.reduce((sum, [kind]) => sum + page.time[kind], 0);
  const keys = timeKinds.filter(([kind]) => page.time[kind] > 0).map(([kind, label]) => keyed(kind, `${label} ${share(page.time[kind], whole)}`));
  byId('time').append(
    stackedBar(timeKinds, page.time, whole),
    html('div', {class: 'legend'}, [html('b', {}, [`${grouped(page.run.cycles)} cycles`]), ...keys]));
}

/** Opens the view that shows a finding best. @param {Finding} finding */
function showFinding(finding) {
  if (finding.isFault && page.memory) {
    shownTab.set('memory');
    memoryView?.showFault(finding.place);
    return;
  }
  const tables = page.comparison ? 'comparison' : 'summary';
  shownTab.set(configurations.length && (finding.place || !finding.isFault) ? 'kernel' : tables);
  if (finding.actors) {
    showConfiguration(configurations[0]);
    picked.set({actors: finding.actors, origin: 'finding'});
  } else if (finding.place) {
    pickLine(finding.place);
  }
}

