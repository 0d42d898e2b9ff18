import { Observable } from "../../shared/observable";

/** Null removes a key. */
export type Settings = Record<string, string | null>;

/** Holds the user's choices, which are stored in the part of the address after "#". */
export class Address extends Observable {
  private readonly settings: URLSearchParams;

  constructor(hash: string) {
    super();
    this.settings = new URLSearchParams(hash.replace(/^#/, ""));
  }

  get hash(): string {
    return `#${this.settings}`;
  }

  get(key: string): string | null {
    return this.settings.get(key);
  }

  /** Returns whether anything changed. */
  set(settings: Settings): boolean {
    const changes = Object.entries(settings).filter(([key, value]) => this.get(key) !== value);
    for (const [key, value] of changes) {
      if (value === null) this.settings.delete(key);
      else this.settings.set(key, value);
    }
    if (changes.length > 0) this.changed();
    return changes.length > 0;
  }
}
