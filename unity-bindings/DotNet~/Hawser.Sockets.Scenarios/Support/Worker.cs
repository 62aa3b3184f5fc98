using System;
using System.IO;
using System.Threading;
using System.Threading.Tasks;

namespace Hawser.Tests.Scenarios
{
    /// <summary>A call on a thread of its own, as a game's reader is.</summary>
    public sealed class Worker
    {
        private readonly TaskCompletionSource<object?> _result = new();
        private readonly TaskCompletionSource<string> _threadId = new();

        public Worker(Func<object?> call)
        {
            Thread = new Thread(() =>
            {
                _threadId.SetResult(File.ReadAllText("/proc/thread-self/stat").Split(' ')[0]);
                try
                {
                    _result.SetResult(call());
                }
                catch (Exception error)
                {
                    _result.TrySetException(error);
                }
            });
            Thread.IsBackground = true;
            Thread.Start();
        }

        public Thread Thread { get; }

        public static Worker Run(Action call) => new(() =>
        {
            call();
            return Outcome.Done;
        });

        /// <summary>Returns once the kernel has the thread asleep, however long it takes to get there.</summary>
        public static Worker Blocked(Func<object?> call)
        {
            var worker = new Worker(call);
            for (int asleep = 0; asleep < 10 && !worker._result.Task.IsCompleted; Thread.Sleep(10))
            {
                asleep = worker.IsAsleep() ? asleep + 1 : 0;
            }

            return worker;
        }

        public object? Result() => _result.Task.GetAwaiter().GetResult();

        private bool IsAsleep()
        {
            try
            {
                return File.ReadAllText($"/proc/self/task/{_threadId.Task.Result}/stat")
                    .Contains(") S ", StringComparison.Ordinal);
            }
            catch (IOException)
            {
                return false;
            }
        }
    }
}
