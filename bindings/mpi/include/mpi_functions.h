/* The functions that fabcoll implements. A part of mpi.h. */
/* clang-format off */

/* ---- The process and its surroundings ---- */

FAB_MPI_FUNCTION(int, Abi_get_info, (MPI_Info *info))
FAB_MPI_FUNCTION(int, Abi_get_version, (int *abi_major, int *abi_minor))
FAB_MPI_FUNCTION(int, Alloc_mem, (MPI_Aint size, MPI_Info info, void *baseptr))
FAB_MPI_FUNCTION(int, Finalize, (void))
FAB_MPI_FUNCTION(int, Finalized, (int *flag))
FAB_MPI_FUNCTION(int, Free_mem, (void *base))
FAB_MPI_FUNCTION(int, Get_library_version, (char *version, int *resultlen))
FAB_MPI_FUNCTION(int, Get_processor_name, (char *name, int *resultlen))
FAB_MPI_FUNCTION(int, Get_version, (int *version, int *subversion))
FAB_MPI_FUNCTION(int, Init, (int *argc, char ***argv))
FAB_MPI_FUNCTION(int, Init_thread, (int *argc, char ***argv, int required, int *provided))
FAB_MPI_FUNCTION(int, Initialized, (int *flag))
FAB_MPI_FUNCTION(int, Is_thread_main, (int *flag))
FAB_MPI_FUNCTION(int, Pcontrol, (const int level, ...))
FAB_MPI_FUNCTION(int, Query_thread, (int *provided))
FAB_MPI_FUNCTION(double, Wtick, (void))
FAB_MPI_FUNCTION(double, Wtime, (void))
FAB_MPI_FUNCTION(int, T_category_get_num, (int *num_cat))
FAB_MPI_FUNCTION(int, T_cvar_get_num, (int *num_cvar))
FAB_MPI_FUNCTION(int, T_event_get_num, (int *num_events))
FAB_MPI_FUNCTION(int, T_finalize, (void))
FAB_MPI_FUNCTION(int, T_init_thread, (int required, int *provided))
FAB_MPI_FUNCTION(int, T_pvar_get_num, (int *num_pvar))
FAB_MPI_FUNCTION(int, T_source_get_num, (int *num_sources))

/* ---- Errors ---- */

FAB_MPI_FUNCTION(int, Abort, (MPI_Comm comm, int errorcode))
FAB_MPI_FUNCTION(int, Add_error_class, (int *errorclass))
FAB_MPI_FUNCTION(int, Add_error_code, (int errorclass, int *errorcode))
FAB_MPI_FUNCTION(int, Add_error_string, (int errorcode, const char *string))
FAB_MPI_FUNCTION(int, Comm_call_errhandler, (MPI_Comm comm, int errorcode))
FAB_MPI_FUNCTION(int, Comm_create_errhandler, (MPI_Comm_errhandler_function *comm_errhandler_fn,
    MPI_Errhandler *errhandler))
FAB_MPI_FUNCTION(int, Comm_get_errhandler, (MPI_Comm comm, MPI_Errhandler *errhandler))
FAB_MPI_FUNCTION(int, Comm_set_errhandler, (MPI_Comm comm, MPI_Errhandler errhandler))
FAB_MPI_FUNCTION(int, Errhandler_free, (MPI_Errhandler *errhandler))
FAB_MPI_FUNCTION(int, Error_class, (int errorcode, int *errorclass))
FAB_MPI_FUNCTION(int, Error_string, (int errorcode, char *string, int *resultlen))
FAB_MPI_FUNCTION(int, Remove_error_class, (int errorclass))
FAB_MPI_FUNCTION(int, Remove_error_code, (int errorcode))
FAB_MPI_FUNCTION(int, Remove_error_string, (int errorcode))

/* ---- Info objects, keys and handles ---- */

FAB_MPI_FUNCTION(int, Comm_create_keyval, (MPI_Comm_copy_attr_function *comm_copy_attr_fn,
    MPI_Comm_delete_attr_function *comm_delete_attr_fn, int *comm_keyval, void *extra_state))
FAB_MPI_FUNCTION(int, Comm_free_keyval, (int *comm_keyval))
FAB_MPI_FUNCTION(int, Info_create, (MPI_Info *info))
FAB_MPI_FUNCTION(int, Info_create_env, (int argc, char *argv[], MPI_Info *info))
FAB_MPI_FUNCTION(int, Info_delete, (MPI_Info info, const char *key))
FAB_MPI_FUNCTION(int, Info_dup, (MPI_Info info, MPI_Info *newinfo))
FAB_MPI_FUNCTION(int, Info_free, (MPI_Info *info))
FAB_MPI_FUNCTION(int, Info_get, (MPI_Info info, const char *key, int valuelen, char *value,
    int *flag))
FAB_MPI_FUNCTION(int, Info_get_nkeys, (MPI_Info info, int *nkeys))
FAB_MPI_FUNCTION(int, Info_get_nthkey, (MPI_Info info, int n, char *key))
FAB_MPI_FUNCTION(int, Info_get_string, (MPI_Info info, const char *key, int *buflen, char *value,
    int *flag))
FAB_MPI_FUNCTION(int, Info_get_valuelen, (MPI_Info info, const char *key, int *valuelen, int *flag))
FAB_MPI_FUNCTION(int, Info_set, (MPI_Info info, const char *key, const char *value))
FAB_MPI_FUNCTION(int, Keyval_create, (MPI_Copy_function *copy_fn, MPI_Delete_function *delete_fn,
    int *keyval, void *extra_state))
FAB_MPI_FUNCTION(int, Keyval_free, (int *keyval))
FAB_MPI_FUNCTION(int, Type_create_keyval, (MPI_Type_copy_attr_function *type_copy_attr_fn,
    MPI_Type_delete_attr_function *type_delete_attr_fn, int *type_keyval, void *extra_state))
FAB_MPI_FUNCTION(int, Type_free_keyval, (int *type_keyval))
FAB_MPI_FUNCTION(MPI_Comm, Comm_fromint, (int comm))
FAB_MPI_FUNCTION(int, Comm_toint, (MPI_Comm comm))
FAB_MPI_FUNCTION(MPI_Errhandler, Errhandler_fromint, (int errhandler))
FAB_MPI_FUNCTION(int, Errhandler_toint, (MPI_Errhandler errhandler))
FAB_MPI_FUNCTION(MPI_File, File_fromint, (int file))
FAB_MPI_FUNCTION(int, File_toint, (MPI_File file))
FAB_MPI_FUNCTION(MPI_Group, Group_fromint, (int group))
FAB_MPI_FUNCTION(int, Group_toint, (MPI_Group group))
FAB_MPI_FUNCTION(MPI_Info, Info_fromint, (int info))
FAB_MPI_FUNCTION(int, Info_toint, (MPI_Info info))
FAB_MPI_FUNCTION(MPI_Message, Message_fromint, (int message))
FAB_MPI_FUNCTION(int, Message_toint, (MPI_Message message))
FAB_MPI_FUNCTION(MPI_Op, Op_fromint, (int op))
FAB_MPI_FUNCTION(int, Op_toint, (MPI_Op op))
FAB_MPI_FUNCTION(MPI_Request, Request_fromint, (int request))
FAB_MPI_FUNCTION(int, Request_toint, (MPI_Request request))
FAB_MPI_FUNCTION(MPI_Session, Session_fromint, (int session))
FAB_MPI_FUNCTION(int, Session_toint, (MPI_Session session))
FAB_MPI_FUNCTION(MPI_Datatype, Type_fromint, (int datatype))
FAB_MPI_FUNCTION(int, Type_toint, (MPI_Datatype datatype))
FAB_MPI_FUNCTION(MPI_Win, Win_fromint, (int win))
FAB_MPI_FUNCTION(int, Win_toint, (MPI_Win win))

/* ---- Groups and communicators ---- */

FAB_MPI_FUNCTION(int, Attr_delete, (MPI_Comm comm, int keyval))
FAB_MPI_FUNCTION(int, Attr_get, (MPI_Comm comm, int keyval, void *attribute_val, int *flag))
FAB_MPI_FUNCTION(int, Attr_put, (MPI_Comm comm, int keyval, void *attribute_val))
FAB_MPI_FUNCTION(int, Comm_compare, (MPI_Comm comm1, MPI_Comm comm2, int *result))
FAB_MPI_FUNCTION(int, Comm_create, (MPI_Comm comm, MPI_Group group, MPI_Comm *newcomm))
FAB_MPI_FUNCTION(int, Comm_create_from_group, (MPI_Group group, const char *stringtag,
    MPI_Info info, MPI_Errhandler errhandler, MPI_Comm *newcomm))
FAB_MPI_FUNCTION(int, Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag,
    MPI_Comm *newcomm))
FAB_MPI_FUNCTION(int, Comm_delete_attr, (MPI_Comm comm, int comm_keyval))
FAB_MPI_FUNCTION(int, Comm_dup, (MPI_Comm comm, MPI_Comm *newcomm))
FAB_MPI_FUNCTION(int, Comm_dup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm))
FAB_MPI_FUNCTION(int, Comm_free, (MPI_Comm *comm))
FAB_MPI_FUNCTION(int, Comm_get_attr, (MPI_Comm comm, int comm_keyval, void *attribute_val,
    int *flag))
FAB_MPI_FUNCTION(int, Comm_get_info, (MPI_Comm comm, MPI_Info *info_used))
FAB_MPI_FUNCTION(int, Comm_get_name, (MPI_Comm comm, char *comm_name, int *resultlen))
FAB_MPI_FUNCTION(int, Comm_get_parent, (MPI_Comm *parent))
FAB_MPI_FUNCTION(int, Comm_group, (MPI_Comm comm, MPI_Group *group))
FAB_MPI_FUNCTION(int, Comm_rank, (MPI_Comm comm, int *rank))
FAB_MPI_FUNCTION(int, Comm_remote_group, (MPI_Comm comm, MPI_Group *group))
FAB_MPI_FUNCTION(int, Comm_remote_size, (MPI_Comm comm, int *size))
FAB_MPI_FUNCTION(int, Comm_set_attr, (MPI_Comm comm, int comm_keyval, void *attribute_val))
FAB_MPI_FUNCTION(int, Comm_set_info, (MPI_Comm comm, MPI_Info info))
FAB_MPI_FUNCTION(int, Comm_set_name, (MPI_Comm comm, const char *comm_name))
FAB_MPI_FUNCTION(int, Comm_size, (MPI_Comm comm, int *size))
FAB_MPI_FUNCTION(int, Comm_split, (MPI_Comm comm, int color, int key, MPI_Comm *newcomm))
FAB_MPI_FUNCTION(int, Comm_split_type, (MPI_Comm comm, int split_type, int key, MPI_Info info,
    MPI_Comm *newcomm))
FAB_MPI_FUNCTION(int, Comm_test_inter, (MPI_Comm comm, int *flag))
FAB_MPI_FUNCTION(int, Group_compare, (MPI_Group group1, MPI_Group group2, int *result))
FAB_MPI_FUNCTION(int, Group_difference, (MPI_Group group1, MPI_Group group2, MPI_Group *newgroup))
FAB_MPI_FUNCTION(int, Group_excl, (MPI_Group group, int n, const int ranks[], MPI_Group *newgroup))
FAB_MPI_FUNCTION(int, Group_free, (MPI_Group *group))
FAB_MPI_FUNCTION(int, Group_incl, (MPI_Group group, int n, const int ranks[], MPI_Group *newgroup))
FAB_MPI_FUNCTION(int, Group_intersection, (MPI_Group group1, MPI_Group group2, MPI_Group *newgroup))
FAB_MPI_FUNCTION(int, Group_range_excl, (MPI_Group group, int n, int ranges[][3],
    MPI_Group *newgroup))
FAB_MPI_FUNCTION(int, Group_range_incl, (MPI_Group group, int n, int ranges[][3],
    MPI_Group *newgroup))
FAB_MPI_FUNCTION(int, Group_rank, (MPI_Group group, int *rank))
FAB_MPI_FUNCTION(int, Group_size, (MPI_Group group, int *size))
FAB_MPI_FUNCTION(int, Group_translate_ranks, (MPI_Group group1, int n, const int ranks1[],
    MPI_Group group2, int ranks2[]))
FAB_MPI_FUNCTION(int, Group_union, (MPI_Group group1, MPI_Group group2, MPI_Group *newgroup))
FAB_MPI_FUNCTION(int, Intercomm_create, (MPI_Comm local_comm, int local_leader, MPI_Comm peer_comm,
    int remote_leader, int tag, MPI_Comm *newintercomm))
FAB_MPI_FUNCTION(int, Intercomm_merge, (MPI_Comm intercomm, int high, MPI_Comm *newintracomm))

/* ---- Topologies ---- */

FAB_MPI_FUNCTION(int, Cart_coords, (MPI_Comm comm, int rank, int maxdims, int coords[]))
FAB_MPI_FUNCTION(int, Cart_create, (MPI_Comm comm_old, int ndims, const int dims[],
    const int periods[], int reorder, MPI_Comm *comm_cart))
FAB_MPI_FUNCTION(int, Cart_get, (MPI_Comm comm, int maxdims, int dims[], int periods[],
    int coords[]))
FAB_MPI_FUNCTION(int, Cart_map, (MPI_Comm comm, int ndims, const int dims[], const int periods[],
    int *newrank))
FAB_MPI_FUNCTION(int, Cart_rank, (MPI_Comm comm, const int coords[], int *rank))
FAB_MPI_FUNCTION(int, Cart_shift, (MPI_Comm comm, int direction, int disp, int *rank_source,
    int *rank_dest))
FAB_MPI_FUNCTION(int, Cart_sub, (MPI_Comm comm, const int remain_dims[], MPI_Comm *newcomm))
FAB_MPI_FUNCTION(int, Cartdim_get, (MPI_Comm comm, int *ndims))
FAB_MPI_FUNCTION(int, Dims_create, (int nnodes, int ndims, int dims[]))
FAB_MPI_FUNCTION(int, Dist_graph_create, (MPI_Comm comm_old, int n, const int sources[],
    const int degrees[], const int destinations[], const int weights[], MPI_Info info, int reorder,
    MPI_Comm *comm_dist_graph))
FAB_MPI_FUNCTION(int, Dist_graph_create_adjacent, (MPI_Comm comm_old, int indegree,
    const int sources[], const int sourceweights[], int outdegree, const int destinations[],
    const int destweights[], MPI_Info info, int reorder, MPI_Comm *comm_dist_graph))
FAB_MPI_FUNCTION(int, Dist_graph_neighbors, (MPI_Comm comm, int maxindegree, int sources[],
    int sourceweights[], int maxoutdegree, int destinations[], int destweights[]))
FAB_MPI_FUNCTION(int, Dist_graph_neighbors_count, (MPI_Comm comm, int *indegree, int *outdegree,
    int *weighted))
FAB_MPI_FUNCTION(int, Graph_create, (MPI_Comm comm_old, int nnodes, const int index[],
    const int edges[], int reorder, MPI_Comm *comm_graph))
FAB_MPI_FUNCTION(int, Graph_get, (MPI_Comm comm, int maxindex, int maxedges, int index[],
    int edges[]))
FAB_MPI_FUNCTION(int, Graph_map, (MPI_Comm comm, int nnodes, const int index[], const int edges[],
    int *newrank))
FAB_MPI_FUNCTION(int, Graph_neighbors, (MPI_Comm comm, int rank, int maxneighbors, int neighbors[]))
FAB_MPI_FUNCTION(int, Graph_neighbors_count, (MPI_Comm comm, int rank, int *nneighbors))
FAB_MPI_FUNCTION(int, Graphdims_get, (MPI_Comm comm, int *nnodes, int *nedges))
FAB_MPI_FUNCTION(int, Topo_test, (MPI_Comm comm, int *status))

/* ---- Datatypes ---- */

FAB_MPI_FUNCTION(int, Get_address, (const void *location, MPI_Aint *address))
FAB_MPI_FUNCTION(int, Pack, (const void *inbuf, int incount, MPI_Datatype datatype, void *outbuf,
    int outsize, int *position, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Pack_c, (const void *inbuf, MPI_Count incount, MPI_Datatype datatype,
    void *outbuf, MPI_Count outsize, MPI_Count *position, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Pack_size, (int incount, MPI_Datatype datatype, MPI_Comm comm, int *size))
FAB_MPI_FUNCTION(int, Pack_size_c, (MPI_Count incount, MPI_Datatype datatype, MPI_Comm comm,
    MPI_Count *size))
FAB_MPI_FUNCTION(int, Type_commit, (MPI_Datatype *datatype))
FAB_MPI_FUNCTION(int, Type_contiguous, (int count, MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_contiguous_c, (MPI_Count count, MPI_Datatype oldtype,
    MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_darray, (int size, int rank, int ndims, const int gsizes[],
    const int distribs[], const int dargs[], const int psizes[], int order, MPI_Datatype oldtype,
    MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_darray_c, (int size, int rank, int ndims,
    const MPI_Count gsizes[], const int distribs[], const int dargs[], const int psizes[],
    int order, MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_hindexed, (int count, const int blocklengths[],
    const MPI_Aint displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_hindexed_c, (MPI_Count count, const MPI_Count blocklengths[],
    const MPI_Count displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_hindexed_block, (int count, int blocklength,
    const MPI_Aint displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_hindexed_block_c, (MPI_Count count, MPI_Count blocklength,
    const MPI_Count displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_hvector, (int count, int blocklength, MPI_Aint stride,
    MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_hvector_c, (MPI_Count count, MPI_Count blocklength,
    MPI_Count stride, MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_indexed_block, (int count, int blocklength,
    const int displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_indexed_block_c, (MPI_Count count, MPI_Count blocklength,
    const MPI_Count displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_resized, (MPI_Datatype oldtype, MPI_Aint lb, MPI_Aint extent,
    MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_resized_c, (MPI_Datatype oldtype, MPI_Count lb, MPI_Count extent,
    MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_struct, (int count, const int blocklengths[],
    const MPI_Aint displacements[], const MPI_Datatype types[], MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_struct_c, (MPI_Count count, const MPI_Count blocklengths[],
    const MPI_Count displacements[], const MPI_Datatype types[], MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_subarray, (int ndims, const int sizes[], const int subsizes[],
    const int starts[], int order, MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_subarray_c, (int ndims, const MPI_Count sizes[],
    const MPI_Count subsizes[], const MPI_Count starts[], int order, MPI_Datatype oldtype,
    MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_delete_attr, (MPI_Datatype datatype, int type_keyval))
FAB_MPI_FUNCTION(int, Type_dup, (MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_free, (MPI_Datatype *datatype))
FAB_MPI_FUNCTION(int, Type_get_attr, (MPI_Datatype datatype, int type_keyval, void *attribute_val,
    int *flag))
FAB_MPI_FUNCTION(int, Type_get_contents, (MPI_Datatype datatype, int max_integers,
    int max_addresses, int max_datatypes, int integers[], MPI_Aint addresses[],
    MPI_Datatype datatypes[]))
FAB_MPI_FUNCTION(int, Type_get_contents_c, (MPI_Datatype datatype, MPI_Count max_integers,
    MPI_Count max_addresses, MPI_Count max_large_counts, MPI_Count max_datatypes, int integers[],
    MPI_Aint addresses[], MPI_Count large_counts[], MPI_Datatype datatypes[]))
FAB_MPI_FUNCTION(int, Type_get_envelope, (MPI_Datatype datatype, int *num_integers,
    int *num_addresses, int *num_datatypes, int *combiner))
FAB_MPI_FUNCTION(int, Type_get_envelope_c, (MPI_Datatype datatype, MPI_Count *num_integers,
    MPI_Count *num_addresses, MPI_Count *num_large_counts, MPI_Count *num_datatypes, int *combiner))
FAB_MPI_FUNCTION(int, Type_get_extent, (MPI_Datatype datatype, MPI_Aint *lb, MPI_Aint *extent))
FAB_MPI_FUNCTION(int, Type_get_extent_c, (MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent))
FAB_MPI_FUNCTION(int, Type_get_extent_x, (MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent))
FAB_MPI_FUNCTION(int, Type_get_name, (MPI_Datatype datatype, char *type_name, int *resultlen))
FAB_MPI_FUNCTION(int, Type_get_true_extent, (MPI_Datatype datatype, MPI_Aint *true_lb,
    MPI_Aint *true_extent))
FAB_MPI_FUNCTION(int, Type_get_true_extent_c, (MPI_Datatype datatype, MPI_Count *true_lb,
    MPI_Count *true_extent))
FAB_MPI_FUNCTION(int, Type_get_true_extent_x, (MPI_Datatype datatype, MPI_Count *true_lb,
    MPI_Count *true_extent))
FAB_MPI_FUNCTION(int, Type_get_value_index, (MPI_Datatype value_type, MPI_Datatype index_type,
    MPI_Datatype *pair_type))
FAB_MPI_FUNCTION(int, Type_indexed, (int count, const int blocklengths[], const int displacements[],
    MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_indexed_c, (MPI_Count count, const MPI_Count blocklengths[],
    const MPI_Count displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_match_size, (int typeclass, int size, MPI_Datatype *datatype))
FAB_MPI_FUNCTION(int, Type_set_attr, (MPI_Datatype datatype, int type_keyval, void *attribute_val))
FAB_MPI_FUNCTION(int, Type_set_name, (MPI_Datatype datatype, const char *type_name))
FAB_MPI_FUNCTION(int, Type_size, (MPI_Datatype datatype, int *size))
FAB_MPI_FUNCTION(int, Type_size_c, (MPI_Datatype datatype, MPI_Count *size))
FAB_MPI_FUNCTION(int, Type_size_x, (MPI_Datatype datatype, MPI_Count *size))
FAB_MPI_FUNCTION(int, Type_vector, (int count, int blocklength, int stride, MPI_Datatype oldtype,
    MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_vector_c, (MPI_Count count, MPI_Count blocklength, MPI_Count stride,
    MPI_Datatype oldtype, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Unpack, (const void *inbuf, int insize, int *position, void *outbuf,
    int outcount, MPI_Datatype datatype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Unpack_c, (const void *inbuf, MPI_Count insize, MPI_Count *position,
    void *outbuf, MPI_Count outcount, MPI_Datatype datatype, MPI_Comm comm))
FAB_MPI_FUNCTION(MPI_Aint, Aint_add, (MPI_Aint base, MPI_Aint disp))
FAB_MPI_FUNCTION(MPI_Aint, Aint_diff, (MPI_Aint addr1, MPI_Aint addr2))

/* ---- Messages ---- */

FAB_MPI_FUNCTION(int, Bsend, (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
    MPI_Comm comm))
FAB_MPI_FUNCTION(int, Bsend_c, (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest,
    int tag, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Bsend_init, (const void *buf, int count, MPI_Datatype datatype, int dest,
    int tag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Bsend_init_c, (const void *buf, MPI_Count count, MPI_Datatype datatype,
    int dest, int tag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Buffer_attach, (void *buffer, int size))
FAB_MPI_FUNCTION(int, Buffer_attach_c, (void *buffer, MPI_Count size))
FAB_MPI_FUNCTION(int, Buffer_detach, (void *buffer_addr, int *size))
FAB_MPI_FUNCTION(int, Buffer_detach_c, (void *buffer_addr, MPI_Count *size))
FAB_MPI_FUNCTION(int, Buffer_flush, (void))
FAB_MPI_FUNCTION(int, Buffer_iflush, (MPI_Request *request))
FAB_MPI_FUNCTION(int, Comm_attach_buffer, (MPI_Comm comm, void *buffer, int size))
FAB_MPI_FUNCTION(int, Comm_attach_buffer_c, (MPI_Comm comm, void *buffer, MPI_Count size))
FAB_MPI_FUNCTION(int, Comm_detach_buffer, (MPI_Comm comm, void *buffer_addr, int *size))
FAB_MPI_FUNCTION(int, Comm_detach_buffer_c, (MPI_Comm comm, void *buffer_addr, MPI_Count *size))
FAB_MPI_FUNCTION(int, Comm_flush_buffer, (MPI_Comm comm))
FAB_MPI_FUNCTION(int, Comm_iflush_buffer, (MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ibsend, (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
    MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ibsend_c, (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest,
    int tag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Improbe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
    MPI_Status *status))
FAB_MPI_FUNCTION(int, Imrecv, (void *buf, int count, MPI_Datatype datatype, MPI_Message *message,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Imrecv_c, (void *buf, MPI_Count count, MPI_Datatype datatype,
    MPI_Message *message, MPI_Request *request))
FAB_MPI_FUNCTION(int, Iprobe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status))
FAB_MPI_FUNCTION(int, Irecv, (void *buf, int count, MPI_Datatype datatype, int source, int tag,
    MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Irecv_c, (void *buf, MPI_Count count, MPI_Datatype datatype, int source,
    int tag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Irsend, (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
    MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Irsend_c, (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest,
    int tag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Isend, (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
    MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Isend_c, (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest,
    int tag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Isendrecv, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    int dest, int sendtag, void *recvbuf, int recvcount, MPI_Datatype recvtype, int source,
    int recvtag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Isendrecv_c, (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
    int dest, int sendtag, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int source,
    int recvtag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Isendrecv_replace, (void *buf, int count, MPI_Datatype datatype, int dest,
    int sendtag, int source, int recvtag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Isendrecv_replace_c, (void *buf, MPI_Count count, MPI_Datatype datatype,
    int dest, int sendtag, int source, int recvtag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Issend, (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
    MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Issend_c, (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest,
    int tag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Mprobe, (int source, int tag, MPI_Comm comm, MPI_Message *message,
    MPI_Status *status))
FAB_MPI_FUNCTION(int, Mrecv, (void *buf, int count, MPI_Datatype datatype, MPI_Message *message,
    MPI_Status *status))
FAB_MPI_FUNCTION(int, Mrecv_c, (void *buf, MPI_Count count, MPI_Datatype datatype,
    MPI_Message *message, MPI_Status *status))
FAB_MPI_FUNCTION(int, Probe, (int source, int tag, MPI_Comm comm, MPI_Status *status))
FAB_MPI_FUNCTION(int, Recv, (void *buf, int count, MPI_Datatype datatype, int source, int tag,
    MPI_Comm comm, MPI_Status *status))
FAB_MPI_FUNCTION(int, Recv_c, (void *buf, MPI_Count count, MPI_Datatype datatype, int source,
    int tag, MPI_Comm comm, MPI_Status *status))
FAB_MPI_FUNCTION(int, Recv_init, (void *buf, int count, MPI_Datatype datatype, int source, int tag,
    MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Recv_init_c, (void *buf, MPI_Count count, MPI_Datatype datatype, int source,
    int tag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Rsend, (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
    MPI_Comm comm))
FAB_MPI_FUNCTION(int, Rsend_c, (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest,
    int tag, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Rsend_init, (const void *buf, int count, MPI_Datatype datatype, int dest,
    int tag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Rsend_init_c, (const void *buf, MPI_Count count, MPI_Datatype datatype,
    int dest, int tag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Send, (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
    MPI_Comm comm))
FAB_MPI_FUNCTION(int, Send_c, (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest,
    int tag, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Send_init, (const void *buf, int count, MPI_Datatype datatype, int dest,
    int tag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Send_init_c, (const void *buf, MPI_Count count, MPI_Datatype datatype,
    int dest, int tag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Sendrecv, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    int dest, int sendtag, void *recvbuf, int recvcount, MPI_Datatype recvtype, int source,
    int recvtag, MPI_Comm comm, MPI_Status *status))
FAB_MPI_FUNCTION(int, Sendrecv_c, (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
    int dest, int sendtag, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int source,
    int recvtag, MPI_Comm comm, MPI_Status *status))
FAB_MPI_FUNCTION(int, Sendrecv_replace, (void *buf, int count, MPI_Datatype datatype, int dest,
    int sendtag, int source, int recvtag, MPI_Comm comm, MPI_Status *status))
FAB_MPI_FUNCTION(int, Sendrecv_replace_c, (void *buf, MPI_Count count, MPI_Datatype datatype,
    int dest, int sendtag, int source, int recvtag, MPI_Comm comm, MPI_Status *status))
FAB_MPI_FUNCTION(int, Ssend, (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
    MPI_Comm comm))
FAB_MPI_FUNCTION(int, Ssend_c, (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest,
    int tag, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Ssend_init, (const void *buf, int count, MPI_Datatype datatype, int dest,
    int tag, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ssend_init_c, (const void *buf, MPI_Count count, MPI_Datatype datatype,
    int dest, int tag, MPI_Comm comm, MPI_Request *request))

/* ---- Requests and statuses ---- */

FAB_MPI_FUNCTION(int, Cancel, (MPI_Request *request))
FAB_MPI_FUNCTION(int, Comm_idup, (MPI_Comm comm, MPI_Comm *newcomm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Comm_idup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Get_count, (const MPI_Status *status, MPI_Datatype datatype, int *count))
FAB_MPI_FUNCTION(int, Get_count_c, (const MPI_Status *status, MPI_Datatype datatype,
    MPI_Count *count))
FAB_MPI_FUNCTION(int, Get_elements, (const MPI_Status *status, MPI_Datatype datatype, int *count))
FAB_MPI_FUNCTION(int, Get_elements_c, (const MPI_Status *status, MPI_Datatype datatype,
    MPI_Count *count))
FAB_MPI_FUNCTION(int, Get_elements_x, (const MPI_Status *status, MPI_Datatype datatype,
    MPI_Count *count))
FAB_MPI_FUNCTION(int, Grequest_complete, (MPI_Request request))
FAB_MPI_FUNCTION(int, Grequest_start, (MPI_Grequest_query_function *query_fn,
    MPI_Grequest_free_function *free_fn, MPI_Grequest_cancel_function *cancel_fn, void *extra_state,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Request_free, (MPI_Request *request))
FAB_MPI_FUNCTION(int, Request_get_status, (MPI_Request request, int *flag, MPI_Status *status))
FAB_MPI_FUNCTION(int, Request_get_status_all, (int count, const MPI_Request requests[], int *flag,
    MPI_Status *statuses))
FAB_MPI_FUNCTION(int, Request_get_status_any, (int count, const MPI_Request requests[], int *index,
    int *flag, MPI_Status *status))
FAB_MPI_FUNCTION(int, Request_get_status_some, (int incount, const MPI_Request requests[],
    int *outcount, int indices[], MPI_Status *statuses))
FAB_MPI_FUNCTION(int, Start, (MPI_Request *request))
FAB_MPI_FUNCTION(int, Startall, (int count, MPI_Request requests[]))
FAB_MPI_FUNCTION(int, Status_get_error, (const MPI_Status *status, int *error))
FAB_MPI_FUNCTION(int, Status_get_source, (const MPI_Status *status, int *source))
FAB_MPI_FUNCTION(int, Status_get_tag, (const MPI_Status *status, int *tag))
FAB_MPI_FUNCTION(int, Status_set_cancelled, (MPI_Status *status, int flag))
FAB_MPI_FUNCTION(int, Status_set_elements, (MPI_Status *status, MPI_Datatype datatype, int count))
FAB_MPI_FUNCTION(int, Status_set_elements_c, (MPI_Status *status, MPI_Datatype datatype,
    MPI_Count count))
FAB_MPI_FUNCTION(int, Status_set_elements_x, (MPI_Status *status, MPI_Datatype datatype,
    MPI_Count count))
FAB_MPI_FUNCTION(int, Status_set_error, (MPI_Status *status, int error))
FAB_MPI_FUNCTION(int, Status_set_source, (MPI_Status *status, int source))
FAB_MPI_FUNCTION(int, Status_set_tag, (MPI_Status *status, int tag))
FAB_MPI_FUNCTION(int, Test, (MPI_Request *request, int *flag, MPI_Status *status))
FAB_MPI_FUNCTION(int, Test_cancelled, (const MPI_Status *status, int *flag))
FAB_MPI_FUNCTION(int, Testall, (int count, MPI_Request requests[], int *flag, MPI_Status *statuses))
FAB_MPI_FUNCTION(int, Testany, (int count, MPI_Request requests[], int *index, int *flag,
    MPI_Status *status))
FAB_MPI_FUNCTION(int, Testsome, (int incount, MPI_Request requests[], int *outcount, int indices[],
    MPI_Status *statuses))
FAB_MPI_FUNCTION(int, Wait, (MPI_Request *request, MPI_Status *status))
FAB_MPI_FUNCTION(int, Waitall, (int count, MPI_Request requests[], MPI_Status *statuses))
FAB_MPI_FUNCTION(int, Waitany, (int count, MPI_Request requests[], int *index, MPI_Status *status))
FAB_MPI_FUNCTION(int, Waitsome, (int incount, MPI_Request requests[], int *outcount, int indices[],
    MPI_Status *statuses))

/* ---- Operations and collectives ---- */

FAB_MPI_FUNCTION(int, Allgather, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Allgather_c, (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
    void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Allgather_init, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Allgather_init_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Allgatherv, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, const int recvcounts[], const int displs[], MPI_Datatype recvtype,
    MPI_Comm comm))
FAB_MPI_FUNCTION(int, Allgatherv_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint displs[],
    MPI_Datatype recvtype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Allgatherv_init, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Allgatherv_init_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint displs[],
    MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Allreduce, (const void *sendbuf, void *recvbuf, int count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Allreduce_c, (const void *sendbuf, void *recvbuf, MPI_Count count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Allreduce_init, (const void *sendbuf, void *recvbuf, int count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Allreduce_init_c, (const void *sendbuf, void *recvbuf, MPI_Count count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Alltoall, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Alltoall_c, (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
    void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Alltoall_init, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Alltoall_init_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Alltoallv, (const void *sendbuf, const int sendcounts[], const int sdispls[],
    MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[],
    MPI_Datatype recvtype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Alltoallv_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint sdispls[], MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[],
    const MPI_Aint rdispls[], MPI_Datatype recvtype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Alltoallv_init, (const void *sendbuf, const int sendcounts[],
    const int sdispls[], MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
    const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Alltoallv_init_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint sdispls[], MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[],
    const MPI_Aint rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Alltoallw, (const void *sendbuf, const int sendcounts[], const int sdispls[],
    const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[], const int rdispls[],
    const MPI_Datatype recvtypes[], MPI_Comm comm))
FAB_MPI_FUNCTION(int, Alltoallw_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint sdispls[], const MPI_Datatype sendtypes[], void *recvbuf,
    const MPI_Count recvcounts[], const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
    MPI_Comm comm))
FAB_MPI_FUNCTION(int, Alltoallw_init, (const void *sendbuf, const int sendcounts[],
    const int sdispls[], const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
    const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Info info,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Alltoallw_init_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint sdispls[], const MPI_Datatype sendtypes[], void *recvbuf,
    const MPI_Count recvcounts[], const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
    MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Barrier, (MPI_Comm comm))
FAB_MPI_FUNCTION(int, Barrier_init, (MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Bcast, (void *buffer, int count, MPI_Datatype datatype, int root,
    MPI_Comm comm))
FAB_MPI_FUNCTION(int, Bcast_c, (void *buffer, MPI_Count count, MPI_Datatype datatype, int root,
    MPI_Comm comm))
FAB_MPI_FUNCTION(int, Bcast_init, (void *buffer, int count, MPI_Datatype datatype, int root,
    MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Bcast_init_c, (void *buffer, MPI_Count count, MPI_Datatype datatype, int root,
    MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Exscan, (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
    MPI_Op op, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Exscan_c, (const void *sendbuf, void *recvbuf, MPI_Count count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Exscan_init, (const void *sendbuf, void *recvbuf, int count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Exscan_init_c, (const void *sendbuf, void *recvbuf, MPI_Count count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Gather, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Gather_c, (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
    void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Gather_init, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Info info,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Gather_init_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root,
    MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Gatherv, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
    MPI_Comm comm))
FAB_MPI_FUNCTION(int, Gatherv_c, (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
    void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype,
    int root, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Gatherv_init, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
    MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Gatherv_init_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint displs[],
    MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Iallgather, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Iallgather_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Iallgatherv, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Iallgatherv_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint displs[],
    MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Iallreduce, (const void *sendbuf, void *recvbuf, int count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Iallreduce_c, (const void *sendbuf, void *recvbuf, MPI_Count count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ialltoall, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ialltoall_c, (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
    void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ialltoallv, (const void *sendbuf, const int sendcounts[], const int sdispls[],
    MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[],
    MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ialltoallv_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint sdispls[], MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[],
    const MPI_Aint rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ialltoallw, (const void *sendbuf, const int sendcounts[], const int sdispls[],
    const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[], const int rdispls[],
    const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ialltoallw_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint sdispls[], const MPI_Datatype sendtypes[], void *recvbuf,
    const MPI_Count recvcounts[], const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
    MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ibarrier, (MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ibcast, (void *buffer, int count, MPI_Datatype datatype, int root,
    MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ibcast_c, (void *buffer, MPI_Count count, MPI_Datatype datatype, int root,
    MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Iexscan, (const void *sendbuf, void *recvbuf, int count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Iexscan_c, (const void *sendbuf, void *recvbuf, MPI_Count count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Igather, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Igather_c, (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
    void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Igatherv, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
    MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Igatherv_c, (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
    void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype,
    int root, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ineighbor_allgather, (const void *sendbuf, int sendcount,
    MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Ineighbor_allgather_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Ineighbor_allgatherv, (const void *sendbuf, int sendcount,
    MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int displs[],
    MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ineighbor_allgatherv_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint displs[],
    MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ineighbor_alltoall, (const void *sendbuf, int sendcount,
    MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Ineighbor_alltoall_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Ineighbor_alltoallv, (const void *sendbuf, const int sendcounts[],
    const int sdispls[], MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
    const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ineighbor_alltoallv_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint sdispls[], MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[],
    const MPI_Aint rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ineighbor_alltoallw, (const void *sendbuf, const int sendcounts[],
    const MPI_Aint sdispls[], const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
    const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ineighbor_alltoallw_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint sdispls[], const MPI_Datatype sendtypes[], void *recvbuf,
    const MPI_Count recvcounts[], const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
    MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ireduce, (const void *sendbuf, void *recvbuf, int count,
    MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ireduce_c, (const void *sendbuf, void *recvbuf, MPI_Count count,
    MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ireduce_scatter, (const void *sendbuf, void *recvbuf, const int recvcounts[],
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ireduce_scatter_c, (const void *sendbuf, void *recvbuf,
    const MPI_Count recvcounts[], MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Ireduce_scatter_block, (const void *sendbuf, void *recvbuf, int recvcount,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Ireduce_scatter_block_c, (const void *sendbuf, void *recvbuf,
    MPI_Count recvcount, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Iscan, (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
    MPI_Op op, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Iscan_c, (const void *sendbuf, void *recvbuf, MPI_Count count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Iscatter, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Iscatter_c, (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
    void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Iscatterv, (const void *sendbuf, const int sendcounts[], const int displs[],
    MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, int root,
    MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Iscatterv_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint displs[], MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount,
    MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Request *request))
FAB_MPI_FUNCTION(int, Neighbor_allgather, (const void *sendbuf, int sendcount,
    MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Neighbor_allgather_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
    MPI_Comm comm))
FAB_MPI_FUNCTION(int, Neighbor_allgather_init, (const void *sendbuf, int sendcount,
    MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Neighbor_allgather_init_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Neighbor_allgatherv, (const void *sendbuf, int sendcount,
    MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int displs[],
    MPI_Datatype recvtype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Neighbor_allgatherv_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint displs[],
    MPI_Datatype recvtype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Neighbor_allgatherv_init, (const void *sendbuf, int sendcount,
    MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int displs[],
    MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Neighbor_allgatherv_init_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint displs[],
    MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Neighbor_alltoall, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Neighbor_alltoall_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
    MPI_Comm comm))
FAB_MPI_FUNCTION(int, Neighbor_alltoall_init, (const void *sendbuf, int sendcount,
    MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Neighbor_alltoall_init_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Neighbor_alltoallv, (const void *sendbuf, const int sendcounts[],
    const int sdispls[], MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
    const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Neighbor_alltoallv_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint sdispls[], MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[],
    const MPI_Aint rdispls[], MPI_Datatype recvtype, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Neighbor_alltoallv_init, (const void *sendbuf, const int sendcounts[],
    const int sdispls[], MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
    const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Neighbor_alltoallv_init_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint sdispls[], MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[],
    const MPI_Aint rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Neighbor_alltoallw, (const void *sendbuf, const int sendcounts[],
    const MPI_Aint sdispls[], const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
    const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm))
FAB_MPI_FUNCTION(int, Neighbor_alltoallw_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint sdispls[], const MPI_Datatype sendtypes[], void *recvbuf,
    const MPI_Count recvcounts[], const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
    MPI_Comm comm))
FAB_MPI_FUNCTION(int, Neighbor_alltoallw_init, (const void *sendbuf, const int sendcounts[],
    const MPI_Aint sdispls[], const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
    const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Info info,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Neighbor_alltoallw_init_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint sdispls[], const MPI_Datatype sendtypes[], void *recvbuf,
    const MPI_Count recvcounts[], const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
    MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Op_commutative, (MPI_Op op, int *commute))
FAB_MPI_FUNCTION(int, Op_create, (MPI_User_function *user_fn, int commute, MPI_Op *op))
FAB_MPI_FUNCTION(int, Op_create_c, (MPI_User_function_c *user_fn, int commute, MPI_Op *op))
FAB_MPI_FUNCTION(int, Op_free, (MPI_Op *op))
FAB_MPI_FUNCTION(int, Reduce, (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
    MPI_Op op, int root, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Reduce_c, (const void *sendbuf, void *recvbuf, MPI_Count count,
    MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Reduce_init, (const void *sendbuf, void *recvbuf, int count,
    MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Reduce_init_c, (const void *sendbuf, void *recvbuf, MPI_Count count,
    MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Reduce_local, (const void *inbuf, void *inoutbuf, int count,
    MPI_Datatype datatype, MPI_Op op))
FAB_MPI_FUNCTION(int, Reduce_local_c, (const void *inbuf, void *inoutbuf, MPI_Count count,
    MPI_Datatype datatype, MPI_Op op))
FAB_MPI_FUNCTION(int, Reduce_scatter, (const void *sendbuf, void *recvbuf, const int recvcounts[],
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Reduce_scatter_c, (const void *sendbuf, void *recvbuf,
    const MPI_Count recvcounts[], MPI_Datatype datatype, MPI_Op op, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Reduce_scatter_block, (const void *sendbuf, void *recvbuf, int recvcount,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Reduce_scatter_block_c, (const void *sendbuf, void *recvbuf,
    MPI_Count recvcount, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Reduce_scatter_block_init, (const void *sendbuf, void *recvbuf, int recvcount,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Reduce_scatter_block_init_c, (const void *sendbuf, void *recvbuf,
    MPI_Count recvcount, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Reduce_scatter_init, (const void *sendbuf, void *recvbuf,
    const int recvcounts[], MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Reduce_scatter_init_c, (const void *sendbuf, void *recvbuf,
    const MPI_Count recvcounts[], MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Scan, (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
    MPI_Op op, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Scan_c, (const void *sendbuf, void *recvbuf, MPI_Count count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Scan_init, (const void *sendbuf, void *recvbuf, int count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Scan_init_c, (const void *sendbuf, void *recvbuf, MPI_Count count,
    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Scatter, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Scatter_c, (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
    void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Scatter_init, (const void *sendbuf, int sendcount, MPI_Datatype sendtype,
    void *recvbuf, int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Info info,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, Scatter_init_c, (const void *sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root,
    MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Scatterv, (const void *sendbuf, const int sendcounts[], const int displs[],
    MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, int root,
    MPI_Comm comm))
FAB_MPI_FUNCTION(int, Scatterv_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint displs[], MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount,
    MPI_Datatype recvtype, int root, MPI_Comm comm))
FAB_MPI_FUNCTION(int, Scatterv_init, (const void *sendbuf, const int sendcounts[],
    const int displs[], MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype,
    int root, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Scatterv_init_c, (const void *sendbuf, const MPI_Count sendcounts[],
    const MPI_Aint displs[], MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount,
    MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Info info, MPI_Request *request))
