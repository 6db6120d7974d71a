'use strict';
// The fabric and its tables, from the packets that packets.c describes. The scripts of this folder
// are joined in the order of their names.

const NO_ROUTE = 255;
const NATURAL = new Intl.Collator('en', {numeric: true});

const byName = (a, b) => NATURAL.compare(a.name, b.name);

function unpack(element) {
  const bytes = Uint8Array.from(atob(element.textContent), letter => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')));
}

function toMark(numbers) {
  if (!numbers) return null;
  const [x, y, width, height, group, named] = numbers;
  return {x, y, width, height, group, named};
}

class Fabric {
  constructor({systems, nodes, ports, planes, groups}) {
    this.ports = [];
    this.planes = planes;
    this.groups = groups.map(group => ({...group, nodes: []}));
    this.nodes = nodes.map(([name, system, kind, count, guid, description, label, mark]) => {
      const node = {name, system: systems[system], kind, guid, description, label, ports: []};
      node.mark = toMark(mark);
      if (node.mark) this.groups[node.mark.group].nodes.push(node);
      for (let number = 0; number <= count; number++) {
        const id = this.ports.length, plug = ports.plugs[id];
        const port = {id, node, number, lid: ports.lids[id], dot: toMark(ports.dots[id])};
        port.name = plug !== null ? `${node.system}/${plug}` : number ? `${name}/P${number}` : name;
        node.ports.push(port);
        this.ports.push(port);
      }
      return node;
    });
    for (const port of this.ports) {
      if (!ports.peers[port.id]) continue;
      const peer = this.ports[port.id + ports.peers[port.id]];
      [port.peer, peer.peer] = [peer, port];
      port.rate = peer.rate = ports.rates[port.id];
      port.curve = peer.curve = ports.curves[port.id];
    }
    planes.forEach(({switches, hosts}, plane) => {
      switches.forEach((id, row) => Object.assign(this.nodes[id], {plane, row}));
      hosts.forEach((id, column) => Object.assign(this.ports[id], {plane, column, isHost: true}));
    });
    this.hosts = this.ports.filter(port => port.isHost);
    this.indexNames();
  }

  indexNames() {
    this.named = new Map();
    const add = (name, key, value) => {
      const lower = name.toLowerCase();
      if (!this.named.has(lower)) this.named.set(lower, {ports: [], nodes: []});
      this.named.get(lower)[key].push(value);
    };
    for (const node of this.nodes) {
      for (const name of new Set([node.name, node.system, node.guid ?? node.name]))
        add(name, 'nodes', node);
      for (const port of node.ports.slice(1))
        for (const name of new Set([port.name, `${node.name}/P${port.number}`]))
          add(name, 'ports', port);
    }
  }

  // The ports and nodes that a name means, if any.
  find(name) {
    return this.named.get(name.trim().toLowerCase());
  }

  // The hosts that a name means: one port, or those of an adapter or a server.
  findHosts(name) {
    const found = this.find(name);
    const ports = found ? [...found.ports, ...found.nodes.flatMap(node => node.ports)] : [];
    return ports.filter(port => port.isHost);
  }

  // The nodes with this text in their name, GUID or description, or with it as a LID.
  search(text) {
    const word = text.trim().toLowerCase();
    if (!word) return [];
    const found = this.find(word), lid = Number(word);
    const exact = found ? [...found.nodes, ...found.ports.map(port => port.node)] : [];
    const byLid = lid > 0 ? this.ports.filter(port => port.lid === lid).map(port => port.node) : [];
    const near = this.nodes.filter(node =>
      [node.name, node.guid, node.description].some(each => each?.toLowerCase().includes(word)));
    return [...new Set([...exact, ...byLid, ...near.sort(byName)])];
  }
}

class Tables {
  constructor(fabric, bytes, step) {
    this.step = step;
    let start = 0;
    this.planes = fabric.planes.map(({switches, hosts}) => {
      const width = Math.ceil(hosts.length / step);
      const entries = bytes.subarray(start, start += width * switches.length);
      for (let i = width; i < entries.length; i++) entries[i] ^= entries[i - width];
      return {width, entries};
    });
  }

  has(host) {
    return host.column % this.step === 0;
  }

  // The ports by which a packet leaves on its way between two hosts, and why it fails, if it does.
  follow(from, to) {
    const steps = [], crossed = new Set();
    if (from.plane !== to.plane) return {steps, fault: 'No cables join them.'};
    const {width, entries} = this.planes[to.plane];
    for (let out = from; from !== to;) {
      steps.push(out);
      if (out.peer === to) break;
      const node = out.peer.node;
      const stop = (at, deed) => ({steps, at, fault: `Switch ${at.name} ${deed}.`});
      if (node.kind !== 'switch') return stop(out.node, `hands LID ${to.lid} to the wrong node`);
      if (crossed.has(node)) return stop(out.node, `sends LID ${to.lid} round in a circle`);
      crossed.add(node);
      const number = entries[node.row * width + to.column / this.step];
      if (number === NO_ROUTE) return stop(node, `has no entry for LID ${to.lid}`);
      if (number === 0) return stop(node, `takes LID ${to.lid} for its own`);
      out = node.ports[number];
      if (!out?.peer) return stop(node, `sends LID ${to.lid} to port ${number}, which has no cable`);
    }
    return {steps};
  }
}
