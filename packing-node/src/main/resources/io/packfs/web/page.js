// Keeps the page current for as long as somebody can see it.

import {drawFullness, drawHistory} from './charts.js';
import {browse} from './files.js';
import {ask, hasToken, setToken, takeTokenFromLink} from './server.js';
import {byId, bytes, count, dollars, duration, element, number, show, time} from './text.js';

const POLL_MILLIS = 2000;
const HEALTH = {
  'ok': ['Healthy', 'good'],
  'standby': ['Standing by', 'cool'],
  'unwell': ['Unwell', 'bad'],
  'no-master': ['No master', 'bad'],
  'silent': ['No answer', 'bad'],
  'locked': ['Locked', 'busy'],
};

let volume = 'PackFS';
let answeredMillis = null;
let serving = false;
let shownHealth = '';

/** A screen reader announces each change of these, so they change only when the news does. */
function showHealth(state, notices) {
  const news = JSON.stringify([state, notices]);
  if (news === shownHealth) {
    return;
  }
  shownHealth = news;
  const [label, tone] = HEALTH[state];
  document.title = `${label} · ${volume}`;
  show('health', label);
  byId('health').className = 'badge ' + tone;
  byId('notices').replaceChildren(...notices.map(({reason, remedy, ownTone}) =>
    element('div', 'card ' + (ownTone ?? tone), element('strong', '', reason), element('p', '', remedy))));
}

const describeHost = host => `process ${host.pid} on ${host.name}, at ${host.address}`;

function showWorkers(status) {
  show('host', `The master is ${describeHost(status.host)}. Up ${duration(status.now.millis - status.startedMillis)}.`);
  show('mirroring', status.mirroring);
  const {requests, savedPuts} = status.gateways;
  byId('gateways').hidden = !requests;
  show('gateways', `Gateways have served ${count(requests, 'request')}, and saved ${count(savedPuts, 'PUT')}.`);
  byId('workers').replaceChildren(...status.workers.map((worker, i) => element('tr', '',
    element('td', '', element('code', '', worker.id), ' ',
      i === 0 ? element('span', 'badge good', 'master’s') : '',
      worker.takesWrites ? '' : element('span', 'badge', 'takes no writes')),
    element('td', 'optional', worker.address),
    element('td', 'optional', worker.mirrors || '–'),
    element('td', 'number', bytes(worker.unpushedBytes)),
    element('td', 'number', worker.unpushedBytes ? duration(worker.unpushedMillis) : '–'),
    element('td', 'number optional', number(worker.failedUploads)))));
}

function showStatus(status) {
  volume = status.volume;
  show('volume', volume);
  show('store', status.store);
  byId('routes').hidden = !status.opensMonitoring; // A link cannot send the token.
  // A crash is its job's affair, so it does not make the volume unwell.
  const losses = (status.losses ?? []).map(loss => ({...loss, ownTone: 'busy'})).reverse();
  showHealth(status.status, status.status !== 'standby' ? [...status.problems, ...losses] : [{
    reason: `The master is ${describeHost(status.host)}.`,
    remedy: `This process takes over if that one stops. For the master’s page, run: packfs status ${volume}`,
  }]);
  const wasServing = serving;
  serving = 'now' in status;
  byId('board').hidden = !serving;
  byId('board').classList.remove('stale');
  if (serving) {
    const {unpushedBytes, backlogMillis} = status.now;
    show('unpushed', bytes(unpushedBytes));
    show('unpushed-note', unpushedBytes || backlogMillis
      ? `The bucket is ${duration(backlogMillis)} behind` : 'Everything is in the bucket');
    drawHistory(status);
    showWorkers(status);
    if (!wasServing) {
      browse();
    }
  }
}

function showContents(contents) {
  if (!contents.done) {
    show('files-note', `Counting: ${number(contents.files)} so far`);
    return;
  }
  show('files', number(contents.files));
  show('files-note', `${bytes(contents.fileBytes)} in ${number(contents.directories)} ${contents.directories === 1 ? 'directory' : 'directories'}`);
  show('blobs', number(contents.blobs));
  show('blobs-note', contents.blobs ? `${count(contents.files / contents.blobs, 'file')} to a blob` : 'None is pushed yet');
  show('saved', dollars(contents.savedDollars));
  show('saved-note', 'In PUTs, against one object a file');
  show('fullness-note', `${bytes(contents.liveBytes)} live, ${bytes(contents.deadBytes)} dead`);
  show('counted', `Files and blobs were counted at ${time(contents.countedMillis)}.`);
  drawFullness(contents.blobsByTenthLive);
}

function showFailure(failure) {
  serving = false;
  if (failure.status === 401) {
    showHealth('locked', []);
    show('directions', failure.remedy);
    show('refusal', hasToken() ? 'That token is wrong.' : '');
    byId('board').hidden = true;
    byId('sign-in').hidden = false;
    byId('token').select();
    return;
  }
  byId('board').classList.add('stale');
  showHealth('silent', [{
    reason: failure.status ? failure.message : 'The process that served this page does not answer.',
    remedy: (answeredMillis ? `What you see is from ${time(answeredMillis)}. ` : '')
      + 'This page keeps trying. If another process has taken over, packfs status gives its page.',
  }]);
}

async function refresh() {
  try {
    showStatus(await ask('status'));
    answeredMillis = Date.now();
  } catch (failure) {
    showFailure(failure);
  }
  if (serving) {
    await ask('contents').then(showContents, failure => show('files-note', `Cannot count: ${failure.message}`));
  }
}

async function poll() {
  if (!document.hidden && byId('sign-in').hidden) {
    await refresh();
  }
  setTimeout(poll, POLL_MILLIS);
}

function tryToken() {
  byId('sign-in').hidden = true;
  refresh();
}

byId('sign-in').addEventListener('submit', event => {
  event.preventDefault();
  setToken(byId('token').value);
  tryToken();
});

// A link that is pasted into this very tab loads nothing.
addEventListener('hashchange', () => {
  if (takeTokenFromLink()) {
    tryToken();
  }
});

takeTokenFromLink();
poll();
