// The stage lays out a graph when it is first shown, and follows the session's selection.

import type { Size } from "../../shared/geometry";
import { Observable } from "../../shared/observable";
import type { Item } from "../state/advice";
import { GraphDiagram, type PlacedBox } from "../state/diagram";
import type { Network } from "../state/network";
import type { Session } from "../state/session";
import { Camera } from "./camera";

export interface Scene {
  diagram: GraphDiagram;
  camera: Camera;
}

/** Lists what is highlighted in a drawing. */
export interface Marks {
  selected: Set<PlacedBox>;
  /** An index into `Page.recommendations`. */
  group: number | null;
  hits: Set<PlacedBox>;
}

export class Stage extends Observable {
  scene: Scene | undefined;
  marks: Marks = { selected: new Set(), group: null, hits: new Set() };
  private readonly scenes = new Map<Network, Scene>();
  private size: Size = { width: 0, height: 0 };
  private reveals = 0;

  constructor(readonly session: Session) {
    super();
    session.subscribe(() => this.syncWithSession());
    this.syncWithSession();
  }

  get zoom(): number {
    return this.scene?.camera.zoom ?? 1;
  }

  resize(size: Size): void {
    this.size = size;
    this.follow();
  }

  move(change: (camera: Camera) => void): void {
    if (this.scene) change(this.scene.camera);
    this.changed();
  }

  /** Goes to the selection at a zoom of 100%. */
  resetZoom(): void {
    this.move((camera) => {
      camera.zoomTo(1);
      this.reveal();
    });
  }

  private syncWithSession(): void {
    const { network, selected, hits } = this.session;
    if (!network) return;
    this.scene = this.scenes.get(network) ?? sceneOf(network);
    this.scenes.set(network, this.scene);
    const { diagram } = this.scene;
    const boxesOf = (items: Item[]) =>
      new Set(
        items.flatMap((item) => (item.network === network ? diagram.boxesOf(item.operators) : [])),
      );
    this.marks = {
      selected: boxesOf(selected ? [selected] : []),
      group: selected?.list === "Groups" ? selected.position : null,
      hits: boxesOf(hits ?? []),
    };
    this.follow();
  }

  private follow(): void {
    const { reveals } = this.session;
    if (this.scene && this.size.height > 0) {
      this.scene.camera.size = this.size;
      this.scene.camera.pan(0, 0);
      if (reveals !== this.reveals) this.reveal();
      this.reveals = reveals;
    }
    this.changed();
  }

  private reveal(): void {
    const cells = [...this.marks.selected].map(({ cell }) => cell);
    if (!this.scene || cells.length === 0) return;
    const { layout } = this.scene.diagram;
    // The last operator is where the others meet.
    this.scene.camera.reveal(layout.around(cells), layout.around(cells.slice(-1)));
  }
}

function sceneOf(network: Network): Scene {
  const diagram = new GraphDiagram(network);
  return { diagram, camera: new Camera(diagram.layout.bounds) };
}
