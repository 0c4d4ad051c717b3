// The file browser. Its place is in the URL's fragment, so that links and the back button work.

import {ask} from './server.js';
import {byId, bytes, element, name, show, time} from './text.js';

const STATE_TONES = {buffered: 'busy', open: 'cool', lost: 'bad'};
const PATIENCE_MILLIS = 60e3;
const GOLDEN_ANGLE = 137.5;

const hues = new Map();
let latestVisit = 0;
let shown = '';
let loading = false;

const fragment = place => '#' + new URLSearchParams(place);

function link(place, ...children) {
  const made = element('a', '', ...children);
  made.href = fragment(place);
  return made;
}

const badge = state => element('span', 'badge ' + STATE_TONES[state], state);

/** Files in one blob get one colour, far from that of the blob before. */
function blob(key) {
  hues.set(key, hues.get(key) ?? 200 + GOLDEN_ANGLE * hues.size);
  const made = element('code', 'blob', key.replace('blobs/', ''));
  made.style.setProperty('--hue', hues.get(key));
  return made;
}

function whereabouts(file, path) {
  if (file.state in STATE_TONES) {
    return [badge(file.state)];
  }
  if (file.state === 'directory' || file.length === 0) {
    return [];
  }
  if (!file.first) {
    return [link({path}, 'Show its blobs')];
  }
  return [blob(file.first.blob), ...(file.first.length < file.length ? [' ', link({path}, 'and more')] : [])];
}

function table(columns, rows) {
  const classes = Object.values(columns);
  const row = (tag, cells) => element('tr', '', ...cells.map((cell, i) => element(tag, classes[i], ...[cell].flat())));
  return element('table', '',
    element('thead', '', row('th', Object.keys(columns))),
    element('tbody', '', ...rows.map(cells => row('td', cells))));
}

function directory(path, {children}) {
  if (children.length === 0) {
    return [element('p', 'note', 'There is nothing here.')];
  }
  return [table({Name: '', Size: 'number', Modified: 'optional note', Blob: ''}, children.map(child => {
    const childPath = path.replace(/\/?$/, '/') + child.name;
    const isDirectory = child.state === 'directory';
    return [
      link({path: childPath}, name(child.name), isDirectory ? '/' : ''),
      isDirectory ? '' : bytes(child.length),
      time(child.modifiedMillis),
      whereabouts(child, childPath),
    ];
  }))];
}

function downloadButton(path) {
  const button = element('button', '', 'Download');
  button.addEventListener('click', () => ask('download?' + new URLSearchParams({path})).then(
    ({link: once}) => Object.assign(element('a', ''), {href: once, download: ''}).click(),
    failure => button.replaceWith(element('span', 'note', name(failure.message)))));
  return element('p', '', button);
}

function file(path, {state, length, modifiedMillis, extents}) {
  const exact = value => value.toLocaleString('en');
  const summary = element('p', 'note', `${exact(length)} bytes, modified ${time(modifiedMillis)}`,
    state in STATE_TONES ? badge(state) : '');
  const columns = {Where: '', 'Offset in the file': 'number', Length: 'number', 'Offset in the blob': 'number optional'};
  return [summary, state === 'lost' ? '' : downloadButton(path), extents.length === 0 ? '' : table(columns, extents.map(extent => [
    extent.blob ? blob(extent.blob) : ['In the spool of worker ', element('code', '', extent.worker)],
    exact(extent.offset),
    exact(extent.length),
    extent.blob ? exact(extent.blobOffset) : '',
  ]))];
}

function showCrumbs(path) {
  const names = path.split('/').filter(Boolean);
  byId('crumbs').replaceChildren(link({path: '/'}, 'root'), ...names.flatMap((each, i) =>
    [' / ', link({path: '/' + names.slice(0, i + 1).join('/')}, name(each))]));
}

function describe({path, after, from}, found) {
  hues.clear();
  const isFirst = !after && !from;
  return [
    ...(found.children ? directory(path, found) : file(path, found)),
    isFirst && !found.next ? '' : element('p', '',
      isFirst ? '' : link({path}, 'First page'),
      found.next ? link({path, after: found.next}, 'Next page') : ''),
  ];
}

function currentPlace() {
  const place = new URLSearchParams(location.hash.slice(1));
  return {path: place.get('path') || '/', after: place.get('after') ?? '', from: place.get('from') ?? ''};
}

/** It leaves the table alone unless that has changed, so that the focus and a selection stay. */
async function load() {
  const visit = ++latestVisit;
  const place = currentPlace();
  loading = true;
  const found = await ask('files?' + new URLSearchParams(place), PATIENCE_MILLIS).catch(failure =>
    ({failure: failure.status ? failure.message : 'The server does not answer.'}));
  if (visit !== latestVisit) {
    return;
  }
  loading = false;
  if (JSON.stringify(found) !== shown) {
    shown = JSON.stringify(found);
    byId('jump').hidden = !(found.children && (found.next || place.after || place.from));
    byId('listing').replaceChildren(
      ...(found.failure ? [element('p', 'note', name(found.failure))] : describe(place, found)));
  }
}

export const refreshListing = () => loading || load();

export async function browse() {
  const {path, from} = currentPlace();
  byId('path').value = path;
  byId('from').value = from;
  showCrumbs(path);
  shown = '';
  show('listing', element('p', 'note', 'Loading…'));
  await load();
}

function go(place) {
  if (fragment(place) === location.hash) {
    browse();
  } else {
    location.hash = fragment(place);
  }
}

// The browser would scroll back before the listing is there.
history.scrollRestoration = 'manual';
const keepScroll = () => history.replaceState({scrollY}, '');
byId('browser').addEventListener('click', keepScroll);

addEventListener('hashchange', async () => {
  const left = history.state;
  // The link that had the focus is about to go.
  byId('crumbs').focus({preventScroll: true});
  await browse();
  if (left) {
    scrollTo(0, left.scrollY);
  } else {
    byId('crumbs').scrollIntoView({block: 'nearest'});
  }
});

byId('go').addEventListener('submit', event => {
  event.preventDefault();
  const typed = byId('path').value;
  const own = byId('volume').textContent;
  go({path: (typed + '/').startsWith(own + '/') ? typed.slice(own.length) || '/' : typed});
});

byId('jump').addEventListener('submit', event => {
  event.preventDefault();
  go({path: currentPlace().path, from: byId('from').value});
});
