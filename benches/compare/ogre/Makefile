# Ogre's headers use much that they deprecate, hence -isystem.
OGRE := $(subst -I,-isystem ,$(shell pkg-config --cflags --libs OGRE))
PLUGINS := $(shell pkg-config --variable=plugindir OGRE)

$(OUT)/side-ogre: main.cpp ../work/work.h $(OUT)/work.o
	$(CXX) -O2 -Wall -DPLUGINS='"$(PLUGINS)"' -o $@ main.cpp $(OUT)/work.o $(OGRE)

$(OUT)/work.o: ../work/work.c ../work/work.h
	$(CC) -O2 -Wall -c -o $@ $<
