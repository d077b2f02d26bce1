/* Linked with --wrap=main. Given `MILLISECONDS INDEX...`, it calls the module's `main(INDEX)` for
   each index. Each call gets a process of its own, with that much processor time, because a program may
   exit, crash or never end. The line `#status N` follows what each printed. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int __real_main(int index);

int __wrap_main(int argc, char **argv) {
  long milliseconds = atol(argv[1]);
  struct itimerval limit = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}};
  struct rlimit no_core_dumps = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  for (int i = 2; i < argc; i++) {
    pid_t child = fork();
    if (child < 0) return 1;
    if (child == 0) {
      dup2(STDOUT_FILENO, STDERR_FILENO);
      setitimer(ITIMER_VIRTUAL, &limit, NULL);
      exit(__real_main(atoi(argv[i])));
    }
    int status;
    if (waitpid(child, &status, 0) < 0) return 1;
    if (WIFEXITED(status))
      printf("#status %d\n", WEXITSTATUS(status));
    else
      printf("#status %s\n", WTERMSIG(status) == SIGVTALRM ? "timeout" : "signal");
    fflush(stdout);
  }
  return 0;
}
