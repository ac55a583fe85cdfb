/** The model's own task list, kept through TaskCreate and TaskUpdate, or TodoWrite in older clients. */
import { asFields, asList, asText, type Fields } from '../../values.ts';

export interface Task {
  id: string;
  subject: string;
  status: string;
}

/** The list after one tool call. A new task's id is in the call's result, not in its input. */
export function tasksAfter(tasks: Task[], name: string, input: Fields, details: Fields, text = ''): Task[] {
  if (name === 'TodoWrite') {
    const todos = asList(input.todos).map(asFields);
    return todos.map((todo, index) => ({
      id: `${index + 1}`,
      subject: asText(todo.content),
      status: asText(todo.status),
    }));
  }
  if (name === 'TaskCreate') {
    const id = String(asFields(details.task).id ?? /#(\w+)/.exec(text)?.[1]);
    return [
      ...tasks.filter((task) => task.id !== id).slice(-499),
      { id, subject: asText(input.subject), status: 'pending' },
    ];
  }
  if (name !== 'TaskUpdate' || details.success === false) return tasks;
  const change = (task: Task): Task => ({
    id: task.id,
    subject: asText(input.subject) || task.subject,
    status: asText(input.status) || task.status,
  });
  return tasks
    .map((task) => (task.id === String(input.taskId) ? change(task) : task))
    .filter(({ status }) => status !== 'deleted');
}
