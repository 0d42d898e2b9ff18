import { Observable } from "../../../shared/observable";
import type { AnswerOf, RequestOf, Route } from "../../api/routes";
import type { Session } from "../../shell/session";

/** Tells the user in one line what an action did, or why it did nothing. */
export class Notice extends Observable {
  text: string | null = null;

  show(text: string | null): void {
    this.text = text;
    this.changed();
  }
}

/** Sends the timeline's requests. It reports a failure itself, and then returns undefined. */
export class Server {
  hidesPython = false;

  constructor(
    private readonly session: Session,
    private readonly notice: Notice,
  ) {}

  /** Answers from another generation describe other ranks or other depths. */
  get generation(): string {
    return `${this.session.epoch} ${this.hidesPython}`;
  }

  async ask<Name extends Route>(
    route: Name,
    request: RequestOf<Name>,
  ): Promise<AnswerOf<Name> | undefined> {
    try {
      const layout = this.hidesPython ? { hide_python: true } : {};
      return await this.session.client.ask(route, { ...request, ...layout });
    } catch (error) {
      const problem = this.session.noteFailure(error);
      if (problem !== null) this.notice.show(problem);
      return undefined;
    }
  }
}
