// Keeps the page current for as long as somebody can see it.

import {drawFullness, drawHistory} from './charts.js';
import {browse, refreshListing} from './files.js';
import {ask, hasToken, setToken, takeTokenFromLink} from './server.js';
import {byId, bytes, count, dollars, duration, element, name, number, show, time} from './text.js';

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
    element('div', 'card ' + (ownTone ?? tone), element('strong', '', name(reason)), element('p', '', name(remedy)))));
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
      worker.silent ? element('span', 'badge bad', 'silent') : '',
      worker.takesWrites ? '' : element('span', 'badge', 'takes no writes')),
    element('td', 'optional', worker.address),
    element('td', 'optional', worker.mirrors || '–'),
    element('td', 'number', bytes(worker.unpushedBytes)),
    element('td', 'number', worker.unpushedBytes ? duration(worker.unpushedMillis) : '–'),
    element('td', 'number optional', number(worker.failedUploads)))));
  byId('writing').hidden = status.writers.length === 0;
  byId('writers').replaceChildren(...status.writers.map(writer => element('tr', '',
    element('td', '', `Process ${writer.pid} on ${writer.host} `, writer.gateway ? element('span', 'badge cool', 'gateway') : ''),
    element('td', '', name(writer.application || '–')),
    element('td', 'optional', name(writer.scope || '–')))));
}

/** Accepting a loss lets jobs commit, but brings no file back. */
function lostFiles({files, accepted, paths} = {}) {
  if (files) {
    return [{reason: `Lost: ${paths}`, remedy: 'Reading them fails.'}];
  }
  return !accepted ? [] : [{
    reason: `The loss is accepted, and ${count(accepted, 'file')} still cannot be read: ${paths}`,
    remedy: `Write them again, or remove them with: packfs fsck --delete-lost ${volume}`,
    ownTone: 'busy',
  }];
}

function describeBacklog({now, lost, status}) {
  if (now.unpushedBytes || now.backlogMillis) {
    return `The bucket is ${duration(now.backlogMillis)} behind`;
  }
  if (lost.files + lost.accepted) {
    return `${count(lost.files + lost.accepted, 'file')} never reached the bucket`;
  }
  return status === 'ok' ? 'Everything is in the bucket' : 'Nothing waits';
}

function showStatus(status) {
  volume = status.volume;
  show('volume', volume);
  show('store', status.store);
  byId('routes').hidden = !status.opensMonitoring; // A link cannot send the token.
  // A crash is its job's affair, so it does not make the volume unwell.
  const losses = (status.losses ?? []).map(loss => ({...loss, ownTone: 'busy'})).reverse();
  showHealth(status.status, status.status !== 'standby' ? [...status.problems, ...lostFiles(status.lost), ...losses] : [{
    reason: `The master is ${describeHost(status.host)}.`,
    remedy: `This process takes over if that one stops. For the master’s page, run: packfs status ${volume}`,
  }]);
  const wasServing = serving;
  serving = 'now' in status;
  byId('board').hidden = !serving;
  byId('board').classList.remove('stale');
  if (serving) {
    show('unpushed', bytes(status.now.unpushedBytes));
    show('unpushed-note', describeBacklog(status));
    show('month', dollars(status.month.dollars));
    show('month-note', `Against ${dollars(status.month.plainDollars)} as plain objects`);
    drawHistory(status);
    showWorkers(status);
    (wasServing ? refreshListing : browse)();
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
