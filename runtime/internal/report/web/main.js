// Starts the views that the page has data for.

function startTabs() {
  const available = {
    kernel: configurations.length > 0, memory: page.memory !== null, summary: page.run !== null, comparison: page.comparison !== null,
  };
  for (const [name, isAvailable] of Object.entries(available)) {
    const tab = byId(`tab-${name}`);
    tab.hidden = !isAvailable;
    tab.addEventListener('focus', () => shownTab.value !== name && shownTab.set(name));
    tab.addEventListener('click', () => shownTab.value !== name && shownTab.set(name));
    shownTab.watch(chosen => {
      tab.setAttribute('aria-selected', String(chosen === name));
      byId(`panel-${name}`).hidden = chosen !== name || !isAvailable;
      if (chosen === name) setTabStop(byId('tabs'), tab);
    });
  }
  withArrowKeys(byId('tabs'));
  shownTab.watch(tab => { document.body.dataset.tab = tab; });
}

function startKernelTab() {
  const menu = inputById('configuration');
  menu.append(...configurations.map(({name, cycles}, value) => html('option', {value}, [`${name}: ${grouped(cycles)} cycles`])));
  menu.addEventListener('change', () => showConfiguration(configurations[Number(menu.value)]));
  shown.watch(configuration => { menu.value = String(configurations.indexOf(configuration)); });
  byId('stall-legend').append(...usageKinds.map(([kind, label]) => keyed(kind, label)));

  byId('fabric-pane').hidden = !page.fabric;
  byId('panel-kernel').classList.toggle('unmapped', !page.fabric);
  if (page.fabric) new FabricView(page.fabric);
  new Player();
  startDetails();
  shownTab.set('kernel');
  shown.set(configurations[0]);
  picked.set({actors: []});
}

startTheme();
startTabs();
new SourceView();
if (configurations.length) new GraphView();
const memoryView = page.memory ? new MemoryView(page.memory) : undefined;
byId('configuration').hidden = configurations.length < 2;
if (configurations.length) startKernelTab();
if (page.run) startSummary(page.run);
if (page.comparison) startComparison(page.comparison);
startHeadline();
showFinding(page.findings.find(finding => finding.isFault || finding.place) ?? page.findings[0]);
document.addEventListener('keydown', ({key}) => {
  if (key !== 'Escape') return;
  picked.set({actors: [], origin: 'escape'});
  if (document.activeElement === document.body) recoverFocus();
});
