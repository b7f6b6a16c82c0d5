/* cudaenv's version of the stopwatch of NVIDIA's samples. All times are in milliseconds. */
#ifndef CUDAENV_HELPER_TIMER_H
#define CUDAENV_HELPER_TIMER_H

#include <ctime>
#include <sys/time.h>

class StopWatchInterface
{
	double total, started;
	int laps;
	bool is_running;

	static double now()
	{
		struct timespec time;
		clock_gettime(CLOCK_MONOTONIC, &time);
		return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
	}

      public:
	StopWatchInterface() : total(0), started(0), laps(0), is_running(false)
	{
	}

	void start()
	{
		started = now();
		is_running = true;
	}

	void stop()
	{
		total += is_running ? now() - started : 0;
		laps++;
		is_running = false;
	}

	/* A watch that is running goes on, from zero. */
	void reset()
	{
		total = 0;
		laps = 0;
		started = now();
	}

	float getTime()
	{
		return (float)(total + (is_running ? now() - started : 0));
	}

	float getAverageTime()
	{
		return laps ? (float)(total / laps) : 0;
	}
};
typedef StopWatchInterface StopWatchLinux;

inline bool sdkCreateTimer(StopWatchInterface **watch)
{
	*watch = new StopWatchInterface;
	return true;
}

inline bool sdkDeleteTimer(StopWatchInterface **watch)
{
	delete *watch;
	*watch = NULL;
	return true;
}

inline bool sdkStartTimer(StopWatchInterface **watch)
{
	if (*watch)
		(*watch)->start();
	return true;
}

inline bool sdkStopTimer(StopWatchInterface **watch)
{
	if (*watch)
		(*watch)->stop();
	return true;
}

inline bool sdkResetTimer(StopWatchInterface **watch)
{
	if (*watch)
		(*watch)->reset();
	return true;
}

inline float sdkGetTimerValue(StopWatchInterface **watch)
{
	return *watch ? (*watch)->getTime() : 0;
}

inline float sdkGetAverageTimerValue(StopWatchInterface **watch)
{
	return *watch ? (*watch)->getAverageTime() : 0;
}

#endif
