// The choice of light or dark, which the browser keeps for the next visit.

const themeKey = 'weft-report-theme';

/** A browser may refuse storage to a local file. The choice then lasts until the page is closed. @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

function startTheme() {
  const {style} = document.documentElement;
  withStorage(storage => { style.colorScheme = storage.getItem(themeKey) ?? ''; });
  byId('theme').addEventListener('click', () => {
    const isDark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    style.colorScheme = isDark ? 'light' : 'dark';
    withStorage(storage => storage.setItem(themeKey, style.colorScheme));
  });
}
