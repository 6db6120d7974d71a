// The controls of one entry, and the tabs between entries. Names reach the page as text nodes only.

const MOST_MATCHES = 10;
const MOST_ROWS = 300;

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

const action = (text, onclick) => element('button', {type: 'button', onclick}, text);
const paragraph = (text, className = '') => element('p', {className}, text);
const digits = number => number.toLocaleString('en');
const counted = (number, one, many = `${one}s`) => `${digits(number)} ${number === 1 ? one : many}`;
const cabled = node => node.ports.filter(port => port.peer);

function press(buttons, chosen) {
  for (const button of buttons) button.setAttribute('aria-pressed', button === chosen);
}

class Explorer {
  constructor(section, fabric, view, tables, clues) {
    Object.assign(this, {section, fabric, view, tables});
    const one = selector => section.querySelector(selector);
    this.detail = one('.detail');
    this.ends = [one('[name=from]'), one('[name=to]')];
    this.stage = new Stage(one('.stage'), fabric, ({node, group}) =>
      node ? this.showNode(node) : group ? this.openGroup(group) : this.reset());

    const colours = section.querySelectorAll('button[data-colour]');
    for (const button of colours) {
      const name = button.dataset.colour;
      button.onclick = () => {
        press(colours, button);
        this.stage.setColouring(name, view.shades[name]);
      };
    }
    one(`button[data-colour=${one('.picture:not([hidden])').dataset.colour}]`).click();

    this.clueButtons = section.querySelectorAll('.clue');
    for (const button of this.clueButtons) {
      const clue = this.readClue(clues[button.dataset.clue]);
      button.disabled = !clue.pair && !clue.lit.length && !clue.ringed.length;
      button.onclick = () => {
        this.showClue(clue, button.querySelector('span').textContent);
        press(this.clueButtons, button);
        one('.explorer').scrollIntoView();
      };
    }

    this.complete(one('[name=search]'), text =>
      fabric.search(text).map(node => [node.name, () => this.showNode(node, true)]));
    this.ends.forEach((input, end) => this.complete(input, text => {
      const hosts = [...fabric.findHosts(text), ...fabric.search(text).flatMap(node => node.ports)];
      return [...new Set(hosts)].filter(port => port.isHost).map(port => [port.name, () => this.setEnd(end, port)]);
    }));
    one('form').onsubmit = event => {
      event.preventDefault();
      this.trace();
    };
    one('[name=reset]').onclick = () => {
      for (const input of section.querySelectorAll('input')) input.value = '';
      this.reset();
    };
    one('.tools').hidden = this.detail.hidden = false;
    this.reset();
  }

  // Lists matches under an input as it is typed in. A match is its text and what choosing it does.
  complete(input, matchesOf) {
    const list = element('div', {className: 'matches', hidden: true});
    input.after(list);
    input.oninput = () => {
      const matches = matchesOf(input.value), more = matches.length - MOST_MATCHES;
      list.replaceChildren(...matches.slice(0, MOST_MATCHES).map(([text, choose]) => action(text, () => {
        list.hidden = true;
        choose();
      })));
      if (more > 0 || !matches.length)
        list.append(element('small', {}, more > 0 ? `and ${digits(more)} more` : 'No match'));
      list.hidden = !input.value.trim();
    };
    input.onkeydown = event => {
      if (event.key === 'Enter' && !input.form) list.querySelector('button')?.click();
      if (event.key === 'Enter' || event.key === 'Escape') list.hidden = true;
    };
    list.onmousedown = event => event.preventDefault();
    input.parentNode.addEventListener('focusout', event => {
      list.hidden ||= !input.parentNode.contains(event.relatedTarget);
    });
  }

  present(scene, title, ...parts) {
    press(this.clueButtons, null);
    if (scene.lit?.length) this.stage.look(0, 0, 1);
    this.stage.show(scene);
    this.detail.replaceChildren(...title ? [element('h3', {}, title)] : [], ...parts);
    this.detail.scrollTop = 0;
  }

  reset() {
    this.stage.look(0, 0, 1);
    this.present({}, '', paragraph('Click a finding, a group or a switch, or name two hosts to light ' +
                                   'their path. Ctrl and the wheel zoom, and dragging pans.'));
  }

  nodeLink(node, text = node.name) {
    return action(text, () => this.showNode(node, true));
  }

  // `more` is the title of a further column, and what gives its cells.
  linkTable(ports, more = ['', () => '']) {
    const row = (cell, cells) => element('tr', {}, ...cells.map(each => element(cell, {}, each)));
    const load = port => port.node.kind === 'switch' && port.peer?.node.kind === 'switch'
      ? digits(this.view.loads[port.id]) : '';
    const rows = ports.slice(0, MOST_ROWS).map((port, index) => row('td', [
      this.nodeLink(port.node, port.name), port.peer ? this.nodeLink(port.peer.node, port.peer.name) : 'no cable',
      port.rate ?? '', load(port), more[1](port, index),
    ]));
    if (ports.length > MOST_ROWS) rows.push(row('td', [`and ${digits(ports.length - MOST_ROWS)} more`]));
    return element('table', {}, row('th', ['From', 'To', 'Rate', 'Paths', more[0]]), ...rows);
  }

  showNode(node, reveal = false) {
    const ports = cabled(node), lid = node.ports.find(port => port.lid)?.lid;
    const facts = [node.kind, counted(ports.length, 'link'), lid && `LID ${lid}`, node.guid, node.description];
    const ends = port => {
      const host = [port, port.peer].find(each => each.isHost);
      return host ? element('span', {className: 'names'}, action('trace from', () => this.setEnd(0, host)),
                            action('trace to', () => this.setEnd(1, host))) : '';
    };
    if (reveal) this.stage.look(0, 0, 1);
    this.present(node.mark ? {opened: ports, ringed: [node]} : {lit: ports}, node.name,
                 paragraph(facts.filter(Boolean).join(' · ')), this.linkTable(ports, ['', ends]));
  }

  openGroup(group) {
    const ports = group.nodes.flatMap(cabled), hosts = ports.filter(port => port.peer.isHost).length;
    const out = ports.filter(({peer}) => peer.node.mark && !group.nodes.includes(peer.node)).length;
    const nodes = [...group.nodes].sort(byName);
    this.stage.lookAt(group);
    this.present({opened: ports, group}, group.name,
                 paragraph([counted(nodes.length, 'switch', 'switches'), counted(hosts, 'host'),
                            `${counted(out, 'link')} to other groups`].join(' · ')),
                 element('div', {className: 'names'},
                         ...nodes.map(node => action(node.label, () => this.showNode(node)))));
  }

  setEnd(end, host) {
    this.ends[end].value = host.name;
    if (this.ends[1 - end].value) this.trace();
    else this.ends[1 - end].focus({preventScroll: true});
  }

  // Of two servers' hosts it takes the first two that share a plane.
  trace() {
    const choices = this.ends.map(input => this.fabric.findHosts(input.value));
    const unknown = this.ends.find((input, end) => !choices[end].length);
    if (unknown)
      return this.present({}, '', paragraph(
        unknown.value ? `No host is called “${unknown.value}”.` : 'Name two hosts.', 'problem'));
    const pairs = choices[0].flatMap(from => choices[1].map(to => [from, to]));
    this.showPath(...pairs.find(([from, to]) => from.plane === to.plane) ?? pairs[0]);
  }

  showPath(from, to, ...notes) {
    [this.ends[0].value, this.ends[1].value] = [from.name, to.name];
    const title = `${from.name} → ${to.name}`;
    if (from.plane === to.plane && !this.tables.has(to))
      return this.present({lit: [from, to]}, title, ...notes, paragraph(
        `To stay small, this page holds the routes to one host in ${this.tables.step}, and not to ` +
        'this one. `ibfab trace` shows the path.', 'problem'));
    const {steps, fault, at} = this.tables.follow(from, to);
    const hops = counted(Math.max(steps.length - 1, 0), 'switch', 'switches');
    notes.push(fault ? paragraph(fault, 'problem') : paragraph(`The path to LID ${to.lid} crosses ${hops}.`));
    if (this.view.adaptive) notes.push(paragraph('Routing is adaptive: this is one of the paths.'));
    if (this.view.drops)
      notes.push(paragraph('These tables drop some service levels, which this path does not show. ' +
                           '`ibfab trace` does.', 'problem'));
    this.present({lit: steps, directed: true, ringed: fault ? [from.node, to.node, at ?? to.node] : []}, title, ...notes,
                 steps.length ? this.linkTable(steps) : '');
  }

  // Whatever the evidence names. Two hosts as `from` and `to` are a pair with a path to follow.
  readClue(evidence) {
    const lit = new Set(), ringed = new Set(), clue = {cycle: evidence.cycle};
    const visit = (value, key) => {
      if (typeof value === 'string') {
        const found = this.fabric.find(value);
        if (key !== 'to' || !lit.has(found?.ports[0]?.peer)) found?.ports.forEach(port => lit.add(port));
        found?.nodes.forEach(node => ringed.add(node));
      } else if (value && typeof value === 'object' && key !== 'flow') {
        const pair = this.pairOf(value);
        if (pair) clue.pair ??= pair;
        else for (const [name, member] of Object.entries(value)) visit(member, name);
      }
    };
    visit(evidence);
    return {...clue, lit: [...lit], ringed: [...ringed]};
  }

  // A pair that names a further LID is none, since the page has the tables of the first alone.
  pairOf({from, to, lid}) {
    const pair = [from, to].map(name => typeof name === 'string' && this.fabric.find(name)?.ports[0]);
    return pair.every(port => port?.isHost) && (!lid || lid === pair[1].lid) ? pair : null;
  }

  showClue({pair, lit, ringed, cycle}, message) {
    if (pair) return this.showPath(...pair, paragraph(message));
    const flow = (port, index) => {
      const {flow: held, lane} = cycle[index], ends = held && this.pairOf(held);
      const text = held?.from ? `${held.from} → ${held.to}, lane ${lane}` : `lane ${lane}`;
      return ends ? action(text, () => this.showPath(...ends)) : text;
    };
    const steps = cycle?.map(step => this.fabric.find(step.from).ports[0]);
    this.stage.look(0, 0, 1);
    this.present({lit: steps ?? lit, directed: Boolean(steps), ringed, opened: ringed.length === 1 ? cabled(ringed[0]) : []}, message,
                 element('div', {className: 'names'}, ...ringed.slice(0, MOST_ROWS).map(node => this.nodeLink(node))),
                 steps ? this.linkTable(steps, ['Held, while waiting for the next, by', flow])
                       : lit.length ? this.linkTable(lit) : '');
  }
}

// Entries of one fabric share its packet, which the first of them holds.
async function load(section, sections) {
  const packet = (name, from = section) => from.querySelector(`[data-packet=${name}]`);
  const holder = sections.slice(0, sections.indexOf(section) + 1).findLast(each => packet('fabric', each));
  holder.fabric ??= unpack(packet('fabric', holder)).json().then(data => new Fabric(data));
  const [fabric, view, bytes, clues] = await Promise.all([
    holder.fabric, unpack(packet('view')).json(), unpack(packet('tables')).arrayBuffer(),
    unpack(packet('clues')).json(),
  ]);
  new Explorer(section, fabric, view, new Tables(fabric, new Uint8Array(bytes), view.step), clues);
  section.classList.add('ready');
}

function start() {
  const sections = [...document.querySelectorAll('.entry')];
  const tabs = [...document.querySelectorAll('[data-entry]')];
  const choose = chosen => {
    for (const section of sections) section.hidden = section !== chosen;
    press(tabs, tabs.find(tab => tab.dataset.entry === chosen.id));
    chosen.loading ??= load(chosen, sections);
  };
  for (const tab of tabs) tab.onclick = () => choose(document.getElementById(tab.dataset.entry));
  choose(sections[0]);
}

start();
