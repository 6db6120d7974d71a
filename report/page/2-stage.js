// The picture: zooming it, pointing at it, and what is lit on top of it.

const MOST_ZOOM = 12;
const MOST_LABELS = 24;
const MOST_ARROWS = 200;
const REACH = 5; // in pixels, within which the pointer is on a mark

function svgElement(name, attributes, text = '') {
  const element = document.createElementNS('http://www.w3.org/2000/svg', name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return element;
}

// A host without a dot of its own is shown at its switch.
function markOf(port) {
  return port.node.mark ?? port.dot ?? port.peer?.node.mark;
}

function outlineOf(port) {
  const from = markOf(port), to = port.peer && markOf(port.peer);
  return port.curve ?? (from && to && from !== to ? `M${from.x} ${from.y}L${to.x} ${to.y}` : '');
}

class Stage {
  // onPick gets what was clicked: {node}, {group} or {}.
  constructor(element, fabric, onPick) {
    Object.assign(this, {element, fabric, scene: {}});
    this.overlay = svgElement('g', {class: 'overlay'});
    this.tip = element.querySelector('.tip');
    this.targets = [
      ...fabric.nodes.filter(node => node.mark).map(node => ({node, mark: node.mark})),
      ...fabric.hosts.filter(host => host.dot).map(host => ({node: host.node, mark: host.dot})),
    ];
    let grip = null, dragged = false;
    element.addEventListener('pointerdown', event => {
      [grip, dragged] = [{event, at: this.pointOf(event)}, false];
    });
    element.addEventListener('pointermove', event => {
      const moved = grip && Math.hypot(event.x - grip.event.x, event.y - grip.event.y) > REACH;
      dragged ||= Boolean(event.buttons && moved && this.zoom > 1);
      if (!dragged || !event.buttons) return this.point(event);
      const at = this.pointOf(event);
      this.look(this.x + grip.at.x - at.x, this.y + grip.at.y - at.y, this.zoom);
    });
    element.addEventListener('pointerleave', () => { this.tip.hidden = true; });
    element.addEventListener('click', event => dragged || onPick(this.pick(event)));
    element.addEventListener('wheel', event => this.wheel(event), {passive: false});
  }

  // shades gives the colours of opened links.
  setColouring(name, shades) {
    for (const picture of this.element.querySelectorAll('.picture')) {
      picture.hidden = picture.dataset.colour !== name;
      if (!picture.hidden) this.svg = picture.querySelector('svg');
    }
    this.shades = shades;
    [this.width, this.height] = ['width', 'height'].map(key => Number(this.svg.getAttribute(key)));
    this.svg.append(this.overlay);
    this.look(this.x ?? 0, this.y ?? 0, this.zoom ?? 1);
    this.show(this.scene);
  }

  // Centres the view on a point.
  look(x, y, zoom) {
    const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
    const before = this.zoom;
    this.zoom = clamp(zoom, 1, MOST_ZOOM);
    const width = this.width / this.zoom, height = this.height / this.zoom;
    this.x = clamp(x, width / 2, this.width - width / 2);
    this.y = clamp(y, height / 2, this.height - height / 2);
    this.svg.setAttribute('viewBox', `${this.x - width / 2} ${this.y - height / 2} ${width} ${height}`);
    this.element.classList.toggle('zoomed', this.zoom > 1);
    if (this.zoom !== before) this.show(this.scene);
  }

  // Closes in on a group, and on what it is linked to if that lies near.
  lookAt(group) {
    const frame = nodes => {
      const range = key => nodes.reduce(([low, high], {mark}) =>
        [Math.min(low, mark[key]), Math.max(high, mark[key])], [Infinity, -Infinity]);
      const [[left, right], [top, bottom]] = [range('x'), range('y')];
      const zoom = Math.min(this.width / (right - left + 60), this.height / (bottom - top + 40), 4);
      return [(left + right) / 2, (top + bottom) / 2, zoom];
    };
    const peers = group.nodes.flatMap(node => node.ports.map(port => port.peer?.node)).filter(node => node?.mark);
    const wide = frame([...group.nodes, ...peers]);
    this.look(...wide[2] >= 2 ? wide : frame(group.nodes));
  }

  // The bare wheel is left to scroll the page.
  wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const at = this.pointOf(event);
    const zoom = Math.min(this.zoom * (event.deltaY < 0 ? 1.25 : 0.8), MOST_ZOOM);
    const kept = this.zoom / zoom;
    this.look(at.x + (this.x - at.x) * kept, at.y + (this.y - at.y) * kept, zoom);
  }

  pointOf(event) {
    return new DOMPoint(event.x, event.y).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  // Among marks too small to aim at, a click means their group, until that is open.
  pick(event) {
    const {x, y} = this.pointOf(event);
    const group = this.fabric.groups.find(({box: [left, top, width, height]}) =>
      x >= left && x <= left + width && y >= top && y <= top + height);
    let best = null, nearest = REACH / this.zoom;
    for (const target of this.targets) {
      const {mark} = target;
      const away = Math.max(Math.abs(x - mark.x) - mark.width / 2, Math.abs(y - mark.y) - mark.height / 2);
      if (away < nearest) [best, nearest] = [target, away];
    }
    const own = best?.node.mark && this.fabric.groups[best.mark.group];
    if (own && this.element.dataset.folded && own !== this.scene.group && this.zoom === 1 && !best.mark.named)
      return {group: own};
    return best ? {node: best.node} : group && this.fabric.groups.length > 1 ? {group} : {};
  }

  point(event) {
    const {node, group} = this.pick(event), frame = this.element.getBoundingClientRect();
    this.tip.hidden = !node && !group;
    this.element.classList.toggle('pointing', !this.tip.hidden);
    this.tip.textContent = node?.name ?? `${group?.name}\nClick to open`;
    const left = Math.min(event.x - frame.x + 14, frame.width - this.tip.offsetWidth - 4);
    Object.assign(this.tip.style, {left: `${left}px`, top: `${event.y - frame.y + 16}px`});
  }

  // A scene has `opened` ports, whose links are drawn one by one in their colours; `lit` ports, which
  // may be `directed`; `ringed` nodes; and perhaps a `group`, whose switches are named.
  show(scene) {
    const {opened = [], lit = [], ringed = [], group} = this.scene = scene;
    this.overlay.replaceChildren();
    this.element.classList.toggle('dimmed', opened.length + lit.length + ringed.length > 0);
    const add = (...parts) => this.overlay.appendChild(svgElement(...parts));
    const outlines = this.shades.colours.map(() => new Set());
    for (const port of opened)
      if (port.peer?.node.mark) outlines[this.shades.ofPort[port.id]]?.add(outlineOf(port));
    const width = opened.length > 400 ? 0.5 : opened.length > 80 ? 1 : 1.6;
    outlines.forEach((outline, shade) => outline.size && add('path', {
      class: 'opened', d: [...outline].join(''), stroke: this.shades.colours[shade], 'stroke-width': width,
      opacity: opened.length > 400 ? 0.45 : 1,
    }));
    if (lit.length)
      for (const kind of ['halo', 'lit']) add('path', {class: kind, d: lit.map(outlineOf).join('')});
    if (scene.directed) lit.slice(0, MOST_ARROWS).forEach(port => this.addArrow(port));

    const around = ({x, y, width, height}, margin, more) => add('rect', {
      x: x - width / 2 - margin, y: y - height / 2 - margin, width: width + 2 * margin,
      height: height + 2 * margin, rx: Math.min(width / 4, 5) + margin, ...more,
    });
    const ends = lit.flatMap(port => [port, port.peer ?? port]);
    const ofNode = node => node.mark ? [node.ports[0]] : node.ports.filter(port => port.peer);
    const marks = new Set([...ends, ...ringed.flatMap(ofNode)].map(markOf).filter(Boolean));
    const switches = this.fabric.nodes.filter(node => marks.has(node.mark));
    if (group) {
      const [x, y, width, height] = group.box;
      add('rect', {class: 'frame', x, y, width, height, rx: 6});
    }
    const reached = new Set(opened.map(port => port.peer?.node).filter(node => node?.mark));
    const chosen = new Set(group?.nodes ?? switches);
    for (const node of new Set([...reached, ...chosen])) {
      around(node.mark, 0, {fill: chosen.has(node) ? '#17243a' : '#6f7f96'});
      if (node.mark.named)
        add('text', {x: node.mark.x, y: node.mark.y + 4, 'font-size': 11, 'text-anchor': 'middle',
                     style: 'fill: #fff; stroke: none'}, node.label);
    }
    for (const mark of marks) around(mark, 2 / this.zoom, {class: 'ring'});
    if (group) this.nameInside(group.nodes);
    else if (switches.length <= MOST_LABELS) this.nameBeside(switches);
  }

  // An outline may run either way along its link.
  addArrow(port) {
    const path = svgElement('path', {d: outlineOf(port)}), length = path.getTotalLength();
    if (length < 40) return;
    const from = markOf(port), start = path.getPointAtLength(0);
    const way = Math.hypot(start.x - from.x, start.y - from.y) < 1 ? 1 : -1;
    const [at, ahead] = [0, 1].map(step => path.getPointAtLength(length / 2 + way * (step - 6)));
    const angle = Math.atan2(ahead.y - at.y, ahead.x - at.x) * 180 / Math.PI;
    this.overlay.append(svgElement('path', {
      class: 'arrow', d: 'M9 0L-5 6V-6Z', transform: `translate(${at.x} ${at.y}) rotate(${angle}) scale(${1 / this.zoom})`,
    }));
  }

  // Each name goes above or below its mark, or is left out if both are taken.
  nameBeside(nodes) {
    const size = 12 / this.zoom, taken = [];
    for (const {mark, label} of nodes.filter(node => !node.mark.named)) {
      const half = 0.31 * size * label.length;
      const x = Math.min(Math.max(mark.x, half + 4), this.width - half - 4);
      const y = [mark.y - mark.height / 2 - 0.6 * size, mark.y + mark.height / 2 + 1.3 * size].find(
        y => !taken.some(other => Math.abs(other.y - y) < size && Math.abs(other.x - x) < other.half + half));
      if (y === undefined) continue;
      taken.push({x, y, half});
      this.overlay.append(svgElement('text', {x, y, 'font-size': size, 'text-anchor': 'middle'}, label));
    }
  }

  // A mark has room only for what sets its name apart from the others'.
  nameInside(nodes) {
    const labels = nodes.map(node => node.label);
    let shared = 0;
    while (labels.every(label => label.length > shared + 1 && label[shared] === labels[0][shared])) shared++;
    while (shared && /\d/.test(labels[0][shared - 1])) shared--;
    for (const {mark, label} of nodes.filter(node => !node.mark.named)) {
      const lines = label.slice(shared).split(/[-/]/).slice(-2);
      const size = Math.min(1.65 * mark.width / Math.max(...lines.map(line => line.length)), mark.height / 2.3);
      lines.forEach((line, index) => this.overlay.append(svgElement('text', {
        x: mark.x, y: mark.y + size * (index - lines.length / 2 + 0.85), 'font-size': size,
        'text-anchor': 'middle', style: 'fill: #fff; stroke: none; font-weight: 400',
      }, line)));
    }
  }
}
